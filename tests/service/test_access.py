import pytest

from lowlux import ConfigError
from lowlux.service.access import SESSION_S, Access, ThrottledError
from lowlux.service.store.database import Database

PASSWORD = "correct horse"


@pytest.fixture
def clock():
    return [1e9]


@pytest.fixture
def access(tmp_path, clock):
    access = Access(Database(tmp_path), lambda: clock[0])
    access.set_password("Ada", PASSWORD)
    return access


def test_no_secret_is_stored_as_it_is(access, tmp_path):
    secrets = PASSWORD, access.sign_in("ada", PASSWORD), access.new_token("metrics")
    stored = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert b"$argon2id$" in stored
    assert not any(secret.encode() in stored for secret in secrets)


@pytest.mark.parametrize("name", ["ada", "nobody"])
def test_guessing_is_slowed_down_for_that_name_alone(access, clock, name):
    access.set_password("bo", PASSWORD)
    tries = 0
    for _ in range(600):
        clock[0] += 1
        try:
            assert access.sign_in(name, "a wrong guess") is None
            tries += 1
        except ThrottledError:
            pass
    assert 5 < tries < 25
    assert access.sign_in("bo", PASSWORD)
    clock[0] += 60
    assert access.user_of(access.sign_in("ada", PASSWORD)) == "Ada"


def test_a_session_lasts_while_it_is_used(access, clock):
    used, unused = (access.sign_in("ada", PASSWORD) for _ in range(2))
    for _ in range(3):
        clock[0] += SESSION_S / 2
        assert access.user_of(used) == "Ada"
    assert access.user_of(unused) is None


@pytest.mark.parametrize(
    "end",
    [
        lambda access, session: access.sign_out(session),
        lambda access, _: access.set_password("ada", "another password"),
        lambda access, _: access.remove_user("ADA"),
    ],
)
def test_what_ends_a_session(access, end):
    end(access, session := access.sign_in("ada", PASSWORD))
    assert access.user_of(session) is None


def test_a_weak_password_and_an_odd_name_are_refused(access):
    with pytest.raises(ConfigError, match="10 to"):
        access.set_password("bo", "short")
    with pytest.raises(ConfigError, match="a name is"):
        access.new_token("a\nb")
