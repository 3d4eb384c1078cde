"""The pictures of the guide to labelling motion."""

from _studio import sample, save
from driver import shown

from kinegraph.app.labels.scheme_editor import SchemeEditor

driver = sample("daily_actions")
driver.train()
driver.keys("+")
driver.click_lane("posture", 13)
driver.scale.show(10, 62)
driver.drag_lane("arms", 44, 49)
driver.place.seek(13)
save(driver.window, "motion")
driver.keys("Ctrl+,")
save(shown(driver.window, SchemeEditor), "scheme")
driver.close()
