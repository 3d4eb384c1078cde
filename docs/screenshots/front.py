"""The README's picture, and the samples' cards on the welcome page."""

from _studio import ROOT, picture, sample, save
from PIL import Image, ImageOps

from kinegraph.app.frame import settings
from kinegraph.app.stage.skeleton import SkeletonView
from kinegraph.app.welcome import PICTURE
from kinegraph.core.formats.media import open_pictures


def card(image, name):
    size = (2 * PICTURE.width(), 2 * PICTURE.height())
    ImageOps.fit(image, size, Image.Resampling.LANCZOS).save(ROOT / "resources" / f"{name}.jpg", quality=88)


settings.put("told/vision", True)
street = sample("street")
street.train()
street.place.seek(0.4)
save(street.window, "kinegraph")
with open_pictures(street.document.data) as pictures:
    card(Image.fromarray(pictures.read(5)), "street")
street.close()

daily = sample("daily_actions")
daily.place.seek(6)
view = daily.window.part(SkeletonView)
view.setParent(None)
view.resize(PICTURE * 2)
card(picture(view), "daily_actions")
daily.close()
