<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <!-- A bus is not TCP: with these, a lone copy takes latency + size / bandwidth. -->
  <config>
    <prop id="network/model" value="CM02" />
    <prop id="network/crosstraffic" value="0" />
    <prop id="network/TCP-gamma" value="1e300" />
    <prop id="surf/precision" value="1e-12" />
  </config>
  <zone id="host" routing="Full">
    <prop id="nodetwin.format" value="1" />
    <prop id="nodetwin.description" value="1 x NVIDIA H100 80GB HBM3, 16 x Intel(R) Xeon(R) Processor core" />
    <host id="MAIN" speed="2Gf" />
    <host id="RAM" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
      <prop id="memsize" value="135128391680" />
    </host>
    <host id="CUDA0" speed="2Gf">
      <prop id="model" value="NVIDIA H100 80GB HBM3" />
      <prop id="memsize" value="85017493504" />
      <prop id="nodetwin.calls.launch_call_s" value="3.385e-06" />
      <prop id="nodetwin.calls.copy_call_s" value="1.645e-06" />
      <prop id="nodetwin.calls.memset_call_s" value="9.832e-07" />
      <prop id="nodetwin.calls.record_call_s" value="1.036e-06" />
      <prop id="nodetwin.calls.wait_call_s" value="1.363e-07" />
      <prop id="nodetwin.calls.query_call_s" value="2.193e-07" />
      <prop id="nodetwin.calls.graph_call_s" value="1.427e-06" />
      <prop id="nodetwin.calls.graph_node_call_s" value="2.123e-09" />
      <prop id="nodetwin.calls.launch_latency_s" value="6.267e-06" />
      <prop id="nodetwin.calls.wake_latency_s" value="1.986e-06" />
      <prop id="nodetwin.calls.kernel_gap_s" value="1.188e-06" />
      <prop id="nodetwin.calls.graph_gap_s" value="7.744e-08" />
      <prop id="nodetwin.calls.queue_depth" value="1022" />
      <prop id="nodetwin.calls.concurrent_kernels" value="128" />
      <prop id="nodetwin.gpu.capability" value="9.0" />
      <prop id="nodetwin.gpu.multiprocessors" value="132" />
      <prop id="nodetwin.gpu.clock_Hz" value="1980000000" />
      <prop id="nodetwin.gpu.cache_bytes" value="52428800" />
      <prop id="nodetwin.gpu.power_W" value="700" />
      <prop id="nodetwin.gpu.resident_threads" value="2048" />
      <prop id="nodetwin.gpu.resident_blocks" value="32" />
      <prop id="nodetwin.gpu.shared_bytes" value="233472" />
      <prop id="nodetwin.memory-bandwidth" value="3350000000000" />
      <prop id="nodetwin.peak.fp64" value="67Tf" />
      <prop id="nodetwin.peak.fp32" value="67Tf" />
      <prop id="nodetwin.peak.tf32" value="494Tf" />
      <prop id="nodetwin.peak.fp16" value="989Tf" />
      <prop id="nodetwin.peak.bf16" value="989Tf" />
      <prop id="nodetwin.peak.fp8" value="1979Tf" />
      <prop id="nodetwin.achieved.memory" value="3005GBps measured" />
      <prop id="nodetwin.achieved.fp64" value="60Tf imported" />
      <prop id="nodetwin.achieved.fp32" value="50.3Tf imported" />
      <prop id="nodetwin.achieved.tf32" value="406Tf imported" />
      <prop id="nodetwin.achieved.fp16" value="771Tf imported" />
      <prop id="nodetwin.achieved.bf16" value="811Tf imported" />
      <prop id="nodetwin.achieved.fp8" value="1620Tf estimated" />
      <prop id="nodetwin.estimates-kernels" value="no" />
    </host>
    <host id="CPU0" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU1" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU2" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU3" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU4" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU5" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU6" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU7" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU8" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU9" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU10" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU11" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU12" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU13" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU14" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU15" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <!-- Edit bandwidth and latency freely: the props are relative to them. -->
    <link id="RAM-CUDA0" bandwidth="52.394GBps" latency="6.3369us">
      <prop id="nodetwin.origin" value="measured" />
      <prop id="nodetwin.spread" value="0.022" />
      <prop id="nodetwin.opposite" value="CUDA0-RAM" />
      <prop id="nodetwin.duplex" value="0.5653" />
      <prop id="nodetwin.queue" value="CUDA0:upload" />
      <prop id="nodetwin.overlap" value="0.946" />
      <prop id="nodetwin.curve.pinned" value="1:1 64:1.091 256:1.112 1024:1.141 2048:1.151 4096:1.18 6144:1.225 8192:1.236 12288:1.296 16384:1.444 24576:1.544 32768:1.304 49152:1.34 65536:1.319 98304:1.309 131072:1.301 196608:1.263 262144:1.228 393216:1.179 524288:1.163 786432:1.107 1048576:1.094 1572864:1.108 2097152:1.047 3145728:1.031 4194304:1.025 6291456:1.013 8388608:1.009 16777216:0.9983 33554432:1 67108864:1.002" />
      <prop id="nodetwin.curve.pageable" value="1:1.01 64:1.102 256:1.12 1024:1.144 2048:1.166 4096:1.195 6144:1.256 8192:1.317 12288:1.368 16384:1.534 24576:1.728 32768:1.899 49152:2.343 65536:2.618 69632:2.564 98304:2.882 131072:3.079 139264:3.269 196608:3.622 262144:3.882 278528:4.148 393216:4.539 524288:5.057 557056:4.984 786432:5.427 1048576:5.846 1114112:5.67 1572864:5.997 2097152:6.096 2228224:6.215 3145728:6.54 4194304:6.516 6291456:6.389 8388608:6.437 16777216:6.426 33554432:6.5 67108864:6.536" />
      <prop id="nodetwin.curve.write-combined" value="1:0.999 64:1.09 256:1.098 1024:1.144 2048:1.157 4096:1.174 6144:1.22 8192:1.246 12288:1.306 16384:1.416 24576:1.561 32768:1.283 49152:1.301 65536:1.294 98304:1.298 131072:1.274 196608:1.245 262144:1.2 393216:1.162 524288:1.161 786432:1.1 1048576:1.091 1572864:1.073 2097152:1.055 3145728:1.042 4194304:1.032 6291456:1.023 8388608:1.013 16777216:1.002 33554432:1.01" />
      <prop id="nodetwin.curve.pageable-warm" value="1:1.003 64:1.089 256:1.114 1024:1.138 2048:1.155 4096:1.192 6144:1.222 8192:1.246 12288:1.283 16384:1.424 24576:1.547 32768:1.732 49152:2.074 65536:2.287 69632:2.147 98304:2.309 131072:2.478 139264:2.543 196608:2.737 262144:2.921 278528:3.002 393216:3.282 524288:3.44 557056:3.571 786432:3.723 1048576:3.869 1114112:3.879 1572864:3.582 2097152:4.163 2228224:4.235 3145728:4.444 4194304:4.573 4456448:4.418 6291456:4.56 8388608:4.512 33554432:6.298 268435456:6.536" />
    </link>
    <link id="CUDA0-RAM" bandwidth="55.168GBps" latency="7.0527us">
      <prop id="nodetwin.origin" value="measured" />
      <prop id="nodetwin.spread" value="0.014" />
      <prop id="nodetwin.opposite" value="RAM-CUDA0" />
      <prop id="nodetwin.duplex" value="0.6988" />
      <prop id="nodetwin.queue" value="CUDA0:download" />
      <prop id="nodetwin.overlap" value="0.811" />
      <prop id="nodetwin.handover" value="0.71" />
      <prop id="nodetwin.curve.pinned" value="1:1 64:1.006 256:1.011 1024:1.006 2048:1.006 4096:1.009 6144:1.009 8192:1.008 12288:1.004 16384:0.9967 24576:1.013 32768:1.002 49152:1.018 65536:1.021 98304:1.019 131072:1.01 196608:1.015 262144:1.013 393216:1.013 524288:1.015 786432:1.009 1048576:1.022 1572864:1.011 2097152:1.014 3145728:1.007 4194304:1.004 6291456:1.004 8388608:1.013 16777216:0.9995 33554432:1 67108864:1.003" />
      <prop id="nodetwin.curve.pageable" value="1:1.302 64:1.317 256:1.318 1024:1.323 2048:1.334 4096:1.37 6144:1.394 8192:1.452 12288:1.494 16384:1.554 24576:1.704 32768:1.862 49152:2.17 65536:2.382 69632:2.451 98304:2.72 131072:2.683 139264:2.775 196608:3.16 262144:3.58 278528:3.613 393216:3.77 524288:4.227 557056:3.815 786432:4.308 1048576:4.649 1114112:5.468 1572864:5.461 2097152:5.408 2228224:5.492 3145728:4.935 4194304:5.08 6291456:4.868 8388608:4.783 16777216:4.749 33554432:4.645 67108864:4.665" />
      <prop id="nodetwin.curve.write-combined" value="1:0.9987 64:1.007 256:1.008 1024:1.002 2048:0.9983 4096:1.008 6144:1.005 8192:1.011 12288:1.002 16384:0.9943 24576:1.009 32768:1.001 49152:1.013 65536:1.016 98304:1.014 131072:1.014 196608:1.014 262144:1.02 393216:1.016 524288:1.008 786432:1.009 1048576:1.009 1572864:1.016 2097152:1.028 3145728:1.015 4194304:1.002 6291456:1.004 8388608:0.9999 16777216:1.01 33554432:0.9999" />
      <prop id="nodetwin.curve.pageable-warm" value="1:1.278 64:1.308 256:1.308 1024:1.308 2048:1.328 4096:1.366 6144:1.39 8192:1.442 12288:1.491 16384:1.531 24576:1.693 32768:1.88 49152:2.15 65536:2.375 69632:2.444 98304:2.84 131072:2.685 139264:2.73 196608:3.192 262144:3.489 278528:3.593 393216:4.143 524288:4.447 557056:4.641 786432:5.284 1048576:5.176 1114112:5.544 1572864:5.584 2097152:5.332 2228224:5.144 3145728:5.162 4194304:4.992 4456448:5.056 6291456:4.963 8388608:4.914 33554432:4.71 268435456:4.665" />
    </link>
    <link id="CUDA0-CUDA0" bandwidth="1439.3GBps" latency="9.9557us">
      <prop id="nodetwin.origin" value="measured" />
      <prop id="nodetwin.spread" value="0.022" />
      <prop id="nodetwin.queue" value="CUDA0-CUDA0" />
      <prop id="nodetwin.curve.pinned" value="1:1 64:0.9833 256:0.9874 1024:0.9897 2048:1 4096:0.9859 6144:0.9937 8192:1.019 12288:0.9949 16384:0.9966 24576:1.01 32768:0.9933 49152:0.9967 65536:0.9936 98304:0.997 131072:0.999 196608:0.9977 262144:0.9909 393216:0.997 524288:0.9938 786432:0.9838 1048576:0.9629 1572864:0.9243 2097152:0.9147 3145728:0.8769 4194304:0.865 6291456:0.8255 8388608:0.7783 16777216:0.7724 33554432:1 67108864:0.999" />
    </link>
    <link id="Share" bandwidth="68.177GBps" latency="0us">
      <prop id="nodetwin.origin" value="measured" />
    </link>
    <route src="RAM" dst="CUDA0" symmetrical="NO">
      <link_ctn id="RAM-CUDA0" />
      <link_ctn id="Share" />
    </route>
    <route src="CUDA0" dst="RAM" symmetrical="NO">
      <link_ctn id="CUDA0-RAM" />
      <link_ctn id="Share" />
    </route>
    <route src="CUDA0" dst="CUDA0" symmetrical="NO">
      <link_ctn id="CUDA0-CUDA0" />
    </route>
  </zone>
</platform>
