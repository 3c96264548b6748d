"""`lowlux watch`."""

from lowlux.cli import options


def watch(
    config: options.SiteConfig,
    pose: options.Pose = None,
    device: options.Device = None,
    ray: options.Ray = None,
) -> None:
    """Watch live cameras, send alarms and serve the console, until stopped."""
    from lowlux.service import running

    if ray is None:
        running.watch(config, pose, device)
        return
    options.need_extra("ray", "--ray", "ray")
    from lowlux.fleet.cluster import Models, connected
    from lowlux.fleet.posts import RayCrew

    with connected(ray):
        running.watch(
            config.absolute(),
            pose,
            device,
            lambda pose, device, job: RayCrew(Models(pose, None, device), job),
        )
