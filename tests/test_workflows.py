"""The GitHub workflows provide what the tests need. They cannot run here, so these tests read them."""

import json
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[1]
JOBS = {
    f"{path.stem}-{name}": job
    for path in sorted((ROOT / ".github" / "workflows").glob("*.yml"))
    for name, job in yaml.safe_load(path.read_text(encoding="utf-8"))["jobs"].items()
}


def find_test_steps(job):
    return [
        step for step in job["steps"] if any(word in step.get("run", "") for word in ("pytest", ".ci/run"))
    ]


def get_action_inputs(job, action):
    (step,) = [step for step in job["steps"] if step.get("uses", "").startswith(f"{action}@")]
    return step["with"]


@pytest.mark.parametrize("name", JOBS)
def test_job_uses_the_project_python_version(name):
    inputs = get_action_inputs(JOBS[name], "actions/setup-python")
    expected_version = (ROOT / ".python-version").read_text(encoding="utf-8").strip()
    assert (
        inputs.get("python-version-file") == ".python-version"
        or inputs["python-version"].split()[-1] == expected_version
    )


@pytest.mark.parametrize("name", [name for name, job in JOBS.items() if find_test_steps(job)])
def test_test_job_has_a_browser_and_the_required_node_version(name):
    job = JOBS[name]
    required_node = json.loads((ROOT / "package.json").read_text(encoding="utf-8"))["engines"]["node"]
    assert f">={get_action_inputs(job, 'actions/setup-node')['node-version']}" == required_node
    for step in find_test_steps(job):
        assert (job.get("env", {}) | step.get("env", {}))["CROWNHEAD_CHROMIUM"]
