import numpy as np
import pytest
from PIL import Image
from support.videos import is_upright, marked_pictures, write_video

from lowlux import InputError
from lowlux.video.still import read_still

PICTURE = Image.fromarray(marked_pictures(1, 97, 63)[0])


@pytest.mark.parametrize(
    ("mode", "kind"),
    [
        *[(mode, "JPEG") for mode in ("RGB", "L", "CMYK")],
        *[(mode, "PNG") for mode in ("RGB", "RGBA", "P", "L")],
        *[("RGB", kind) for kind in ("BMP", "WEBP", "TIFF", "GIF")],
    ],
)
def test_formats_whatever_the_name(tmp_path, mode, kind):
    PICTURE.convert(mode).save(tmp_path / "100%d.jpg", kind)
    pixels = read_still(tmp_path / "100%d.jpg")
    assert pixels.shape == (63, 97, 3)
    assert is_upright(pixels)


def test_sixteen_bits(tmp_path):
    Image.fromarray(np.array(PICTURE.convert("L")).astype(np.uint16) * 257).save(tmp_path / "a.png")
    assert is_upright(read_still(tmp_path / "a.png"))


@pytest.mark.parametrize(
    ("orientation", "stored_as"),
    [(2, "FLIP_LEFT_RIGHT"), (3, "ROTATE_180"), (5, "TRANSPOSE"), (6, "ROTATE_90")],
)
def test_exif_orientation(tmp_path, orientation, stored_as):
    exif = Image.Exif()
    exif[0x0112] = orientation
    PICTURE.transpose(Image.Transpose[stored_as]).save(tmp_path / "a.jpg", exif=exif)
    assert is_upright(read_still(tmp_path / "a.jpg"))


def test_what_is_no_picture_is_named(tmp_path):
    (tmp_path / "a.png").write_text("hello")
    for path in (tmp_path / "a.png", write_video(tmp_path / "a.mp4", marked_pictures(2))):
        with pytest.raises(InputError, match=f"{path.name}: not a picture"):
            read_still(path)
