from contextlib import closing

from support.command import lowlux

from lowlux.service.access import Access
from lowlux.service.folder import admit_first_user
from lowlux.service.store.database import Database


def test_users_are_added_listed_and_removed_with_the_first_password(tmp_path):
    config, data = tmp_path / "site.yaml", tmp_path / "data"
    config.write_text("cameras: {hall: {url: '${UNSET}'}}")
    with closing(Database(data)) as database:
        admit_first_user(data, access := Access(database))
        assert "10 to" in lowlux("users", "add", config, "ada", typed="short\n", status=2).stderr
        lowlux("users", "add", config, "ada", typed="long enough now\r\n")
        lowlux("users", "remove", config, "Admin")
        assert lowlux("users", "list", config).stdout == "ada\n"
        assert access.sign_in("ada", "long enough now")
    assert not (data / "first-password").exists()
