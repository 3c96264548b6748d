"""Which action models apply to a camera. Each is loaded once."""

import logging
import threading
from functools import cache, partial
from pathlib import Path

from lowlux.action.reading import Recognise
from lowlux.action.recogniser import PART, SHIPPED, Recogniser, Recognisers, check_known
from lowlux.config.schema import Camera
from lowlux.core.actions import FALL, NONE
from lowlux.core.errors import ConfigError
from lowlux.depth.recogniser import DepthRecogniser
from lowlux.models.trained import folder_with, is_for_depth

_warn_once = cache(logging.getLogger(__name__).warning)


class Catalogue:
    """Several threads may share one. A folder is not needed again once it has been read."""

    def __init__(self) -> None:
        self._with_recogniser = cache(partial(folder_with, PART))
        self._skeletal, self._depth = cache(_skeletal), cache(DepthRecogniser)
        self._loading = threading.Lock()

    def recogniser(self, folder: Path | None, pose: str | None) -> Recogniser:
        """That of the folder, or the one that came with the pose model, or the shipped one."""
        with self._loading:
            return self._skeletal(folder or self._with_recogniser(pose) or SHIPPED)

    def depth_recogniser(self, folder: Path) -> DepthRecogniser:
        with self._loading:
            return self._depth(folder)

    def for_camera(self, camera: Camera, pose: str | None) -> tuple[Camera, Recognise | None]:
        """With its `action_events` checked, or filled in from a depth model."""
        if not camera.recogniser:
            return camera, None
        if camera.is_depth:
            return self._for_depth(camera)
        shipped, own = self.recogniser(SHIPPED, None), self.recogniser(camera.action_model, pose)
        check_known(camera.action_events, [*shipped.actions, *own.actions])
        return camera, Recognisers(shipped, None if own is shipped else own).read

    def _for_depth(self, camera: Camera) -> tuple[Camera, Recognise | None]:
        if camera.action_model is None:
            if camera.action_events:
                raise ConfigError("action_events: a depth camera needs an action_model for those")
            return camera, None
        model = self.depth_recogniser(camera.action_model)
        check_known(camera.action_events, model.actions)
        if NONE not in model.actions:
            words = (
                "%s was taught no `none`, so it takes all that people do for one of its actions."
            )
            _warn_once(words, camera.action_model)
        if "action_events" not in camera.model_fields_set:
            taught = tuple(action for action in model.actions if action not in (FALL, NONE))
            camera = camera.model_copy(update={"action_events": taught})
        return camera, model.read


def _skeletal(folder: Path) -> Recogniser:
    if is_for_depth(folder):
        raise ConfigError(f"{folder}: this model is for a camera with `kind: depth`")
    return Recogniser(folder)
