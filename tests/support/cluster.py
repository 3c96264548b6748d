"""A real Ray cluster on loopback: a head that takes no work, and two nodes that do."""

import os
import subprocess
import sys
from contextlib import contextmanager

ON_LOOPBACK = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # or it listens on the machine's outer address
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": "a-token-for-the-tests",
}


class Cluster:
    def __init__(self, process):
        self._process = process
        self.address = self._answer()

    def kill_a_node(self):
        print("kill", file=self._process.stdin, flush=True)
        self._answer()

    def _answer(self):
        return next(line.split()[1] for line in self._process.stdout if line.startswith("cluster:"))


@contextmanager
def cluster(folder):
    # Without this file, Ray's head asks the clouds' metadata addresses where it is running.
    (folder / "ray_bootstrap_config.yaml").write_text("{}")
    environment = os.environ | ON_LOOPBACK | {"HOME": str(folder), "USERPROFILE": str(folder)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, __file__], env=environment, **pipes) as process:
        yield Cluster(process)


def _serve():
    """Until its input ends."""
    from ray import cluster_utils

    ray_cluster, small = cluster_utils.Cluster(), {"object_store_memory": 80 * 2**20}
    try:
        ray_cluster.add_node(num_cpus=0, include_dashboard=False, **small)
        nodes = [ray_cluster.add_node(num_cpus=1, **small) for _ in range(2)]
        print("cluster:", ray_cluster.address, flush=True)
        for _ in sys.stdin:
            ray_cluster.remove_node(nodes.pop(), allow_graceful=False)
            print("cluster: killed", flush=True)
    finally:
        ray_cluster.shutdown()


if __name__ == "__main__":
    _serve()
