"""The active-learning order in the dock."""


def test_a_pattern_is_shown_as_plain_text_and_a_key_brings_more_like_it(desktop, queue_of):
    desktop.open(queue_of(unit="polygon"))
    page, session = desktop.controller.page, desktop.session
    forest = [unit.unit_id for unit in session.review.units() if unit.mapped == 30]
    for unit_id in forest[:4]:
        assert not page.more.isVisible()
        session.go_to(unit_id)
        desktop.press("2")
    assert page.status.text() == "4 of the last 4 Forest items were <b>R&D."
    assert page.more.isVisible()
    desktop.press("m")
    assert not page.more.isVisible()
    for _ in range(10):
        assert session.unit.unit_id in forest[4:]
        desktop.press("u")
    assert len(session.review.unit_verdicts) == 14


def test_learning_is_switched_off_and_stays_off(desktop, queue_of):
    queue = queue_of()
    desktop.open(queue)
    page = desktop.controller.page
    assert page.list_tab.learning.isChecked()
    desktop.press("c", "2", "c")
    page.list_tab.learning.click()
    desktop.open(queue)
    assert not desktop.controller.page.list_tab.learning.isChecked()
    review = desktop.session.review
    for unit in [unit for unit in review.units() if unit.unit_id not in review.unit_verdicts][:5]:
        assert desktop.session.unit.unit_id == unit.unit_id
        desktop.press("2")
