"""A site whose one camera plays the demo scene again and again."""

from pathlib import Path

import yaml

from lowlux.demo.scene import BACK_S, CAMERA, demo_frames
from lowlux.video.writer import VideoWriter


def write_site(folder: Path, port: int) -> Path:
    """Returns its config. The figure gets up and walks back, so that its alarms end."""
    with VideoWriter(folder / "scene.mp4") as writer:
        for frame in demo_frames(duration_s=BACK_S):
            writer.write(frame)
    zones = {name: z.model_dump(mode="json", exclude_none=True) for name, z in CAMERA.zones.items()}
    camera = {"url": "scene.mp4", "loop": True, "zones": zones}
    config = folder / "site.yaml"
    site = {"cameras": {"substation": camera}, "web": {"port": port}}
    config.write_text(yaml.safe_dump(site, default_flow_style=None))
    return config
