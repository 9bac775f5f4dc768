from pathlib import Path

from projects import output_of


def test_c_client(build, run):
    part = build("__device__ int from_file() { return 41; }", "-fgpu-rdc", "-c")
    result = run(build(Path(__file__).with_name("hiprtc_client.c")), part)
    assert output_of(result) == "ok\n"
    assert "undefined device symbol: from_file()" in result.stderr
