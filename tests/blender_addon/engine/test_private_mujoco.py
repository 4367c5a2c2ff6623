"""The copy of MuJoCo for Blender on Windows. The benchmark's `windows` part loads a real one."""

from blender_addon.engine.private_mujoco import ensure_private_copy


def test_the_copy_asks_for_its_own_runtime_and_no_byte_moves(tmp_path):
    imports = b"MZ\0MSVCP140.dll\0MSVCP140_ATOMIC_WAIT.dll\0VCRUNTIME140.dll\0about msvcp140\0"
    libraries = (
        "mujoco/_specs.pyd",
        "mujoco/plugin/sensor.dll",
        "system/msvcp140.dll",
        "system/msvcp140_atomic_wait.dll",
    )
    for name in libraries:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(imports)
    copy = ensure_private_copy(tmp_path / "mujoco", tmp_path / "system" / "msvcp140.dll", tmp_path / "user" / "copy")
    renamed = b"MZ\0sfvcp140.dll\0sfvcp140_ATOMIC_WAIT.dll\0VCRUNTIME140.dll\0about msvcp140\0"
    for name in ("_specs.pyd", "plugin/sensor.dll", "sfvcp140.dll", "sfvcp140_atomic_wait.dll"):
        assert (copy / name).read_bytes() == renamed
    assert all((tmp_path / name).read_bytes() == imports for name in libraries)
