"""The order that learns, as a reviewer meets it."""


def test_a_pattern_is_told_as_plain_text_and_a_key_brings_more_like_it(desktop, queue_of):
    desktop.open(queue_of(unit="polygon"))
    page, sitting = desktop.desk.page, desktop.sitting
    forest = [unit.unit_id for unit in sitting.review.units() if unit.mapped == 30]
    for unit_id in forest[:4]:
        assert not page.more.isVisible()
        sitting.go_to(unit_id)
        desktop.press("2")
    assert page.status.text() == "4 of the last 4 Forest items were <b>R&D."
    assert page.more.isVisible()
    desktop.press("m")
    assert not page.more.isVisible()
    for _ in range(10):
        assert sitting.unit.unit_id in forest[4:]
        desktop.press("u")
    assert len(sitting.review.unit_verdicts) == 14


def test_learning_is_switched_off_and_stays_off(desktop, queue_of):
    queue = queue_of()
    desktop.open(queue)
    page = desktop.desk.page
    assert page.items.learning.isChecked()
    desktop.press("c", "2", "c")
    page.items.learning.click()
    desktop.open(queue)
    assert not desktop.desk.page.items.learning.isChecked()
    review = desktop.sitting.review
    for unit in [unit for unit in review.units() if unit.unit_id not in review.unit_verdicts][:5]:
        assert desktop.sitting.unit.unit_id == unit.unit_id
        desktop.press("2")
