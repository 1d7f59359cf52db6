"""What a release gives its users: jars that build to the same bytes, projects of their own, and the archive."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import tarfile
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import MODEL, ROOT

from servers import serving

pytestmark = pytest.mark.long

VERSION = ElementTree.parse(ROOT / "pom.xml").findtext("{*}version")
QUESTION = "What is the capital of France?"
POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId>
  <artifactId>ask</artifactId>
  <version>1</version>
  <properties><maven.compiler.release>25</maven.compiler.release></properties>
  <dependencyManagement><dependencies><dependency>
    <groupId>dev.lungo</groupId><artifactId>lungo-bom</artifactId><version>{VERSION}</version>
    <type>pom</type><scope>import</scope>
  </dependency></dependencies></dependencyManagement>
  <dependencies><dependency><groupId>dev.lungo</groupId><artifactId>lungo</artifactId></dependency></dependencies>
  <build><plugins>
    <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.14.1</version></plugin>
    <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.1</version></plugin>
    <plugin><artifactId>maven-dependency-plugin</artifactId><version>3.8.1</version></plugin>
  </plugins></build>
</project>"""
PROGRAM = f"""package ask;
public class Ask {{
    public static void main(String[] arguments) {{
        try (dev.lungo.Model model = dev.lungo.Lungo.load("{MODEL}")) {{
            System.out.println(model.chat("{QUESTION}").text());
        }}
    }}
}}"""


def run(*command, **settings):
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, stdin=subprocess.DEVNULL, **settings)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    return done


def java(*arguments, **settings):
    return run(Path(os.environ["JAVA_HOME"], "bin/java"), *arguments, **settings)


def copy_checkout(target):
    listing = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).stdout
    for name in listing.split("\0"):
        if (ROOT / name).is_file():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, target / name)
    return target


def unpack(release, target):
    with tarfile.open(next(release.glob("dist/target/*.tar.gz"))) as archive:
        archive.extractall(target, filter="tar")
    return target / f"lungo-{VERSION}"


def products(checkout):
    files = [*checkout.glob("**/target/lungo-*.jar"), *checkout.glob("dist/target/*.tar.gz")]
    return {str(file.relative_to(checkout)): hashlib.sha256(file.read_bytes()).hexdigest() for file in files}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    return tmp_path_factory.mktemp("repository")


@pytest.fixture(scope="module")
def maven(repository):
    return lambda folder, *arguments: run("mvn", "-q", "-B", f"-Dmaven.repo.local={repository}", *arguments, cwd=folder)


@pytest.fixture(scope="module")
def release(maven, tmp_path_factory):
    checkout = copy_checkout(tmp_path_factory.mktemp("first"))
    maven(checkout, "install", "-DskipTests", "-Pdist")
    return checkout


@pytest.fixture(scope="module")
def project(release, maven, tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    (folder / "src/main/java/ask").mkdir(parents=True)
    (folder / "pom.xml").write_text(POM)
    (folder / "src/main/java/module-info.java").write_text("module ask { requires dev.lungo; }")
    (folder / "src/main/java/ask/Ask.java").write_text(PROGRAM)
    maven(folder, "compile", "dependency:copy-dependencies")
    return folder / "target"


def test_the_bom_names_each_library_and_each_has_sources_and_javadoc(release, repository):
    bom = ElementTree.parse(release / "bom/pom.xml")
    libraries = {dependency.findtext("{*}artifactId") for dependency in bom.iterfind(".//{*}dependency")}
    installed = {folder.name for folder in (repository / "dev/lungo").iterdir()}
    assert installed == libraries | {"lungo-bom", "lungo-parent", "lungo-app"}
    for name in libraries:
        for kind in ("", "-sources", "-javadoc"):
            assert (repository / f"dev/lungo/{name}/{VERSION}/{name}-{VERSION}{kind}.jar").is_file()
    pages = zipfile.ZipFile(repository / f"dev/lungo/lungo/{VERSION}/lungo-{VERSION}-javadoc.jar").namelist()
    assert "dev.lungo/dev/lungo/Model.html" in pages
    assert not [page for page in pages if "/engine/" in page or "/tooling/" in page]


def test_a_build_in_another_folder_gives_the_same_bytes(release, maven, tmp_path):
    maven(copy_checkout(tmp_path), "verify", "-DskipTests", "-Pdist")
    assert len(products(release)) > 30
    assert products(tmp_path) == products(release)


@pytest.mark.parametrize(
    "launch",
    [
        "--enable-native-access=ALL-UNNAMED --class-path classes:dependency/* ask.Ask",
        "--enable-native-access=dev.lungo.cpu,dev.lungo.cuda --module-path classes:dependency --module ask/ask.Ask",
    ],
)
def test_one_dependency_runs_a_model_quietly(project, launch):
    done = java(*launch.split(), cwd=project)
    assert "Paris" in done.stdout
    assert done.stderr == ""


def test_the_starter_runs_a_model_inside_a_boot_jar(release, maven, tmp_path):
    maven(shutil.copytree(release / "examples/spring-boot", tmp_path / "boot"), "package")
    done = java("-jar", tmp_path / "boot/target/ask.jar")
    assert "Paris" in done.stdout
    assert done.stderr == ""


def test_the_archive_runs_and_serves_a_model_without_a_jdk(release, tmp_path, monkeypatch):
    folder = unpack(release, tmp_path / "my tools, café")
    (path := tmp_path / "bin").mkdir()
    for tool in ("bash", "mktemp", "mv", "readlink", "rm"):
        (path / tool).symlink_to(shutil.which(tool))
    (path / "lungo").symlink_to(folder / "bin/lungo")
    monkeypatch.setenv("PATH", str(path))
    monkeypatch.delenv("JAVA_HOME")

    assert "Paris" in run("lungo", "run", MODEL, QUESTION, "--temp", 0, "--profile", tmp_path / "trace.json").stdout
    assert (folder / "startup/launcher.aot").stat().st_size > 0
    assert "decode" in run("lungo", "trace", "summary", tmp_path / "trace.json").stdout
    chat = {"model": MODEL, "messages": [{"role": "user", "content": QUESTION}], "temperature": 0}
    with serving("lungo", "serve", MODEL, "--no-idle-tuning") as server:
        with server.post("/v1/chat/completions", chat) as response:
            assert "Paris" in json.load(response)["choices"][0]["message"]["content"]
        assert "lungo_" in server.metrics()


def test_a_moved_archive_trains_its_cache_again_and_only_once(release, tmp_path, monkeypatch):
    for name in ("LUNGO_JAVA_OPTS", "JDK_JAVA_OPTIONS", "JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS"):
        monkeypatch.delenv(name, raising=False)

    def launch(folder):
        trace = run("bash", "-x", folder / "bin/lungo", "--version").stderr
        return {step for step in ("AOTCacheOutput", "AOTCache") if f"-XX:{step}=" in trace}

    first = unpack(release, tmp_path)
    assert launch(first) == {"AOTCacheOutput", "AOTCache"}
    moved = first.rename(tmp_path / "moved here")
    assert launch(moved) == {"AOTCacheOutput", "AOTCache"}
    assert launch(moved) == {"AOTCache"}

    # Stands for a read-only folder, which would not stop root.
    (moved / "startup/training.gguf").unlink()
    assert launch(moved.rename(first)) == set()


def test_the_archive_has_the_licence_of_every_jar_and_of_its_runtime(release, tmp_path):
    folder = unpack(release, tmp_path)
    text = (folder / "THIRD-PARTY").read_text(encoding="utf-8")
    table = text.split("\nJar ")[1].split("\n\n")[0].splitlines()[1:]
    rows = {name: rest for name, *rest in (re.split(" {2,}", row) for row in table)}
    jars = {
        jar: re.sub(r"-\d.*", "", jar.name) for jar in folder.glob("*lib/*.jar") if not jar.name.startswith("lungo-")
    }
    assert set(jars.values()) == set(rows)
    for jar, name in jars.items():
        licence, notices = rows[name]
        for notice in notices.split(", "):
            if notice == "in the jar":
                assert any("LICENSE" in file for file in zipfile.ZipFile(jar).namelist()), name
            elif notice == "none":
                assert licence == "Apache-2.0", name
            else:
                assert f"\n==== {notice} ====\n" in text, name
    assert "Apache License" in (folder / "LICENSE").read_text()
    assert "GNU General Public License" in (folder / "runtime/legal/java.base/LICENSE").read_text()
