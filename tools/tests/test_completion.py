"""The completion script, in a real bash on a terminal."""

import os
import pty
import subprocess

TYPED = {
    "lungo ser": "serve",
    "lungo trace sum": "trace summary",
    "lungo plans tune --mis": "plans tune --missed",
    "lungo run mod": "run model.gguf",
    "lungo score --file mod": "score --file model.gguf",
}


def test_tab_completes_commands_flags_and_files(lungo, tmp_path):
    (tmp_path / "model.gguf").touch()
    (tmp_path / "start").write_text(lungo("completion") + 'lungo() { echo "$*" >>heard; }\n')
    keyboard, terminal = pty.openpty()
    try:
        command = ["bash", "--rcfile", "start", "-i"]
        environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "TERM": "xterm"}
        with subprocess.Popen(
            command, cwd=tmp_path, env=environment, stdin=terminal, stderr=subprocess.DEVNULL, start_new_session=True
        ) as shell:
            os.write(keyboard, "".join(f"{line}\t\n" for line in [*TYPED, "exit #"]).encode())
            shell.wait(60)
    finally:
        os.close(keyboard)
        os.close(terminal)
    assert (tmp_path / "heard").read_text().splitlines() == list(TYPED.values())
