"""Where two versions of vaultd meet, the older yields."""

import json
import os
import shutil
import subprocess
import sys
import time
from unittest import mock

import pytest

from tests import support
from tests.support import CHECKOUT, eventually, outputs, read, report, watching, write
from vaultd.store.locks import locked
from vaultd.store.workspace import cache_folder, make_private
from vaultd.version import VERSION

pytestmark = pytest.mark.slow


@pytest.fixture
def root(make_vault):
    return make_vault({"A.md": "[[Nowhere]]\n"})


@pytest.fixture
def release(tmp_path):
    """Installs a copy of vaultd as another version, and returns the command that runs it."""

    def install(version):
        if not (tmp_path / "vaultd").exists():
            shutil.copytree(CHECKOUT / "vaultd", tmp_path / "vaultd")
        write(
            tmp_path / "vaultd/version.py",
            read(CHECKOUT / "vaultd/version.py").replace(f'"{VERSION}"', f'"{version}"'),
        )
        boot = f"import sys; sys.path[0] = {str(tmp_path)!r}; import vaultd.__main__"
        return [sys.executable, "-c", boot]

    return install


def problems(vaultd, root):
    return " ".join(json.loads(vaultd("status", root, "--json").out)["version_problems"])


def test_an_older_daemon_yields_and_status_says_to_restart_it(root, release, vaultd):
    with mock.patch.object(support, "VAULTD", release("1.10.0")), watching(root) as daemon:
        assert f"is vaultd 1.10.0, and this is {VERSION}: restart it" in vaultd("status", root).out
        assert "restart it" in vaultd("reindex", root).err
        ours = outputs(root)
        write(root / "B.md", "[[Elsewhere]]\n")
        assert daemon.says(f"vaultd {VERSION} wrote the reports")
    assert outputs(root) == ours
    assert problems(vaultd, root) == ""


def test_an_older_command_leaves_a_newer_daemons_reports_and_catalog(root, release, vaultd):
    with mock.patch.object(support, "VAULTD", release("10.0.0")), watching(root):
        theirs = outputs(root)
        assert "vaultd 10.0.0 wrote the reports" in vaultd("reindex", root, "--full").err
        assert "[[Nowhere]]" in vaultd("check", root).out
        assert "Upgrade it" in problems(vaultd, root)
        assert outputs(root) == theirs
        assert str(cache_folder(root) / "tree") not in vaultd("status", root).out


def test_a_daemon_yields_to_another_machine_until_its_reports_are_deleted(root, release, tmp_path):
    elsewhere = os.environ | {"VAULTD_CACHE_DIR": str(tmp_path / "cache")}
    with watching(root) as daemon:
        subprocess.run([*release("10.0.0"), "reindex", root], env=elsewhere, check=True)
        write(root / "B.md", "[[Elsewhere]]\n")
        assert daemon.says("vaultd 10.0.0 wrote the reports")
        for file in root.glob("_vaultd/*.report.md"):
            file.unlink()
        assert eventually(lambda: "Elsewhere" in report(root, "broken-links"))


def test_a_daemon_that_is_upgraded_in_place_pauses(root, release):
    with mock.patch.object(support, "VAULTD", release("3.0.0")), watching(root) as daemon:
        release("3.0.1")
        write(root / "B.md", "An update that began before the upgrade may still read this.\n")
        assert daemon.says("was replaced on disk, so this daemon has paused: restart it")
        write(root / "B.md", "[[Elsewhere]]\n")
        time.sleep(0.5)  # in which a daemon that had not paused would report it
    assert "Elsewhere" not in report(root, "broken-links")


def test_status_tells_of_a_daemon_that_records_no_version(root, vaultd):
    cache = cache_folder(root)
    make_private(cache)
    write(cache / "daemon.version", f"1 {VERSION}")  # left by an earlier daemon
    write(cache / "daemon.pid", "4242")
    with locked(cache / "daemon.lock"):
        assert "(pid 4242) is vaultd 1.0.0" in problems(vaultd, root)
    assert problems(vaultd, root) == ""
