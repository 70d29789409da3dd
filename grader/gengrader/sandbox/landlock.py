"""The Landlock ruleset: read the allowed Python code, and nothing else."""

import os
from pathlib import Path

import py_landlock as landlock
from py_landlock import AccessFs
from py_landlock.abi import get_supported_fs, get_supported_net, get_supported_scope

from gengrader.sandbox.installed import listable_folders, readable_paths


def build_ruleset(packages: frozenset[str]) -> landlock.RulesetFd:
    """Built once, in the zygote, so that a child needs one system call to enter it."""
    abi = landlock.get_abi_version()
    handled = landlock.RulesetAttr(
        get_supported_fs(abi), get_supported_net(abi), get_supported_scope(abi)
    )
    ruleset = landlock.create_ruleset(handled)
    for path in readable_paths(packages):
        listing = AccessFs.READ_DIR if path.is_dir() else AccessFs(0)
        _allow(ruleset, path, AccessFs.READ_FILE | listing)
    for folder in listable_folders(packages):
        _allow(ruleset, folder, AccessFs.READ_DIR)
    return ruleset


def _allow(ruleset: landlock.RulesetFd, path: Path, access: AccessFs) -> None:
    descriptor = os.open(path, os.O_PATH | os.O_CLOEXEC)
    try:
        landlock.add_rule(ruleset, landlock.PathBeneathAttr(access, descriptor))
    finally:
        os.close(descriptor)
