"""Files of each released format version. They are never regenerated, and must always open."""

from pathlib import Path

HERE = Path(__file__).parent


def test_code_object_version_1(run_python):
    code = """if True:
        import ctypes, sys, numpy as np
        from chipstar import hip
        def ok(result):
            assert not result[0], result
            return result[-1]
        module = ok(hip.hipModuleLoadData(open(sys.argv[1], "rb").read()))
        out, values = ok(hip.hipMalloc(256)), np.zeros(64, "i4")
        kernel = ok(hip.hipModuleGetFunction(module, b"stored"))
        ok(hip.hipModuleLaunchKernel(kernel, 1, 1, 1, 64, 1, 1, 0, 0, None, (out,)))
        ok(hip.hipMemcpy(values, out, 256, hip.hipMemcpyKind.hipMemcpyDeviceToHost))
        assert values.tolist() == [(63 - t ^ 1) + 8 + 1065 for t in range(64)], values
    """
    result = run_python(code, HERE / "code_object_v1.co")
    assert (result.stdout, result.stderr, result.returncode) == ("thread 5\n", "", 0)


def test_profile_version_1(run_python):
    code = "import chipstar; print(chipstar.Device().properties.multiProcessorCount)"
    result = run_python(code, env={"CHIP_BE": "nogpu", "CHIP_TARGET": HERE / "profile_v1.json"})
    assert (result.stdout, result.stderr) == ("5\n", "")
