"""Wheels that install in a moment, for trying the zip's bundle and the installer. It also runs inside Blender."""

import hashlib
import json
import sysconfig
import zipfile


def write_wheel(folder, name, version="1.0", **modules):
    """`modules` are the package's, with their code."""
    info = f"{name}-{version}.dist-info"
    files = {f"{name}/{module}.py": code for module, code in ({"__init__": ""} | modules).items()} | {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    record = [f"{path},sha256={hashlib.sha256(text.encode()).hexdigest()},{len(text)}" for path, text in files.items()]
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}-{version}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for entry, text in {**files, f"{info}/RECORD": "\n".join(record)}.items():
            wheel.writestr(entry, text)
    return path


def write_bundle(root, platform, python=None, warm_up="import library"):
    """Makes the add-on in `root` carry an engine whose extras are one `library`, held to version 1.0."""
    engine = write_wheel(root / "engine", "surefoot", warm_up=warm_up)
    bundle = {"platform": platform, "python": python or sysconfig.get_python_version(), "extras": ["library"]}
    (root / "engine" / "bundle.json").write_text(json.dumps(bundle | {"wheels": [f"engine/{engine.name}"]}))
    (root / "engine" / "constraints.txt").write_text("library==1.0\n")
