"""A wheel that installs in a moment, for trying the installer with the real pip. It also runs inside Blender."""

import hashlib
import zipfile


def write_wheel(folder, version="1.0", warm_up="", requires=(), name="surefoot"):
    """`warm_up` is the code of the install's last step."""
    info = f"{name}-{version}.dist-info"
    needs = "".join(f"Requires-Dist: {requirement}\n" for requirement in requires)
    files = {
        f"{name}/__init__.py": "",
        f"{name}/warm_up.py": warm_up,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    record = [f"{path},sha256={hashlib.sha256(text.encode()).hexdigest()},{len(text)}" for path, text in files.items()]
    path = folder / f"{name}-{version}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for entry, text in {**files, f"{info}/RECORD": "\n".join(record)}.items():
            wheel.writestr(entry, text)
    return path
