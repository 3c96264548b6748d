"""The pose models that have a name, and not a folder."""

from enum import StrEnum

NO_POSE = "none"  # for depth cameras, so that no model is downloaded


class StockModel(StrEnum):
    YOLO = "yolo"
    BLAZEPOSE = "blazepose"
