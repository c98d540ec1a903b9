"""Where the start page's jobs write when the photo's folder is read-only."""

import pytest
from platforms import read_only
from qgis.core import QgsProject, QgsRasterLayer


@pytest.fixture
def documents(module, monkeypatch, tmp_path):
    monkeypatch.setattr(module("ui.dock.results_folder"), "documents_folder", lambda: tmp_path / "Documents")
    return tmp_path / "Documents" / "MapTriage"


def choose_photo(desktop, make_photo, folder):
    folder.mkdir(parents=True)
    layer = QgsProject.instance().addMapLayer(QgsRasterLayer(str(make_photo(folder / "a.tif", 64, 64)), "a"))
    desktop.dock.start_page.map_photo.photo.setLayer(layer)
    return desktop.dock.start_page.map_photo


def test_a_photo_on_a_read_only_share_is_mapped_in_the_documents(desktop, make_photo, documents, warm_engine, tmp_path):
    form = choose_photo(desktop, make_photo, share := tmp_path / "share")
    with read_only(share):
        form.start.click()
        desktop.wait(lambda: "warnings" in desktop.messages or "job" in desktop.messages)
    (queue,) = documents.glob("share_*/a_tile_review/queue.gpkg")
    assert f"{share} cannot be written to, so the results go to {queue.parents[1]}." in desktop.messages["warnings"]
    assert (desktop.dock.overview is not None, [path.name for path in share.iterdir()]) == (True, ["a.tif"])


def test_each_share_keeps_a_place_of_its_own(desktop, make_photo, documents, tmp_path):
    places = []
    for share in (tmp_path / "2024" / "photos", tmp_path / "2025" / "photos"):
        form = choose_photo(desktop, make_photo, share)
        with read_only(share):
            places += [form.choice().teaching().folder for _ in range(2)]
    assert places[0] == places[1] != places[2] == places[3]
    assert {place.parents[1] for place in places} == {documents}


def test_a_read_only_folder_that_the_user_chose_is_refused_at_once(desktop, make_photo, documents, tmp_path):
    form = choose_photo(desktop, make_photo, share := tmp_path / "share")
    form.folder.setFilePath(str(share / "results"))
    with read_only(share):
        form.start.click()
    assert f"{share / 'results'} cannot be written" in desktop.messages["job"]
    assert not documents.exists()
