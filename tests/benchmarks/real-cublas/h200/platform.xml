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
    <prop id="nodetwin.description" value="1 x NVIDIA H200, 16 x Intel(R) Xeon(R) Processor core" />
    <host id="MAIN" speed="2Gf" />
    <host id="RAM" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
      <prop id="memsize" value="135128391680" />
    </host>
    <host id="CUDA0" speed="2Gf">
      <prop id="model" value="NVIDIA H200" />
      <prop id="memsize" value="150109880320" />
      <prop id="nodetwin.calls.launch_call_s" value="3.322e-06" />
      <prop id="nodetwin.calls.copy_call_s" value="1.313e-06" />
      <prop id="nodetwin.calls.memset_call_s" value="7.819e-07" />
      <prop id="nodetwin.calls.record_call_s" value="8.245e-07" />
      <prop id="nodetwin.calls.wait_call_s" value="1.083e-07" />
      <prop id="nodetwin.calls.query_call_s" value="1.771e-07" />
      <prop id="nodetwin.calls.graph_call_s" value="1.151e-06" />
      <prop id="nodetwin.calls.graph_node_call_s" value="1.302e-09" />
      <prop id="nodetwin.calls.launch_latency_s" value="6.365e-06" />
      <prop id="nodetwin.calls.wake_latency_s" value="1.612e-06" />
      <prop id="nodetwin.calls.kernel_gap_s" value="7.492e-07" />
      <prop id="nodetwin.calls.graph_gap_s" value="1e-09" />
      <prop id="nodetwin.calls.queue_depth" value="1022" />
      <prop id="nodetwin.calls.concurrent_kernels" value="128" />
      <prop id="nodetwin.gpu.capability" value="9.0" />
      <prop id="nodetwin.gpu.multiprocessors" value="132" />
      <prop id="nodetwin.gpu.clock_Hz" value="1980000000" />
      <prop id="nodetwin.gpu.cache_bytes" value="62914560" />
      <prop id="nodetwin.gpu.power_W" value="700" />
      <prop id="nodetwin.gpu.resident_threads" value="2048" />
      <prop id="nodetwin.gpu.resident_blocks" value="32" />
      <prop id="nodetwin.gpu.shared_bytes" value="233472" />
      <prop id="nodetwin.memory-bandwidth" value="4800000000000" />
      <prop id="nodetwin.peak.fp64" value="67Tf" />
      <prop id="nodetwin.peak.fp32" value="67Tf" />
      <prop id="nodetwin.peak.tf32" value="494Tf" />
      <prop id="nodetwin.peak.fp16" value="989Tf" />
      <prop id="nodetwin.peak.bf16" value="989Tf" />
      <prop id="nodetwin.peak.fp8" value="1979Tf" />
      <prop id="nodetwin.achieved.memory" value="4253GBps measured" />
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
    <link id="RAM-CUDA0" bandwidth="55.231GBps" latency="5.7711us">
      <prop id="nodetwin.origin" value="measured" />
      <prop id="nodetwin.spread" value="0.0024" />
      <prop id="nodetwin.opposite" value="CUDA0-RAM" />
      <prop id="nodetwin.duplex" value="0.9245" />
      <prop id="nodetwin.queue" value="CUDA0:upload" />
      <prop id="nodetwin.overlap" value="0.901" />
      <prop id="nodetwin.handover" value="0.332" />
      <prop id="nodetwin.curve.pinned" value="1:1 64:1.116 256:1.116 1024:1.166 2048:1.185 4096:1.225 6144:1.223 8192:1.246 12288:1.31 16384:1.41 24576:1.511 32768:1.296 49152:1.29 65536:1.281 98304:1.262 131072:1.241 196608:1.208 262144:1.184 393216:1.16 524288:1.133 786432:1.097 1048576:1.084 1572864:1.067 2097152:1.051 3145728:1.031 4194304:1.031 6291456:1.013 8388608:1.011 16777216:1.002 33554432:1 67108864:0.9985" />
      <prop id="nodetwin.curve.pageable" value="1:1.007 64:1.112 256:1.151 1024:1.144 2048:1.17 4096:1.202 6144:1.241 8192:1.245 12288:1.309 16384:1.442 24576:1.602 32768:1.798 49152:2.216 65536:2.6 69632:2.153 98304:2.605 131072:2.64 139264:2.527 196608:2.855 262144:3.271 278528:3.17 393216:3.447 524288:3.739 557056:3.908 786432:3.918 1048576:4.832 1114112:3.934 1572864:5.274 2097152:4.23 2228224:5.244 3145728:5.955 4194304:5.296 6291456:6.17 8388608:6.088 16777216:5.906 33554432:6.081 67108864:6.24" />
      <prop id="nodetwin.curve.write-combined" value="1:1.004 64:1.126 256:1.117 1024:1.152 2048:1.181 4096:1.205 6144:1.221 8192:1.236 12288:1.298 16384:1.413 24576:1.537 32768:1.288 49152:1.285 65536:1.26 98304:1.255 131072:1.236 196608:1.203 262144:1.176 393216:1.152 524288:1.127 786432:1.096 1048576:1.078 1572864:1.059 2097152:1.046 3145728:1.031 4194304:1.024 6291456:1.013 8388608:1.013 16777216:1.003 33554432:0.9984" />
      <prop id="nodetwin.curve.pageable-warm" value="1:1.003 64:1.119 256:1.141 1024:1.16 2048:1.178 4096:1.207 6144:1.234 8192:1.255 12288:1.295 16384:1.428 24576:1.526 32768:1.701 49152:2.001 65536:2.253 69632:1.99 98304:2.112 131072:2.238 139264:2.26 196608:2.448 262144:2.57 278528:2.627 393216:2.8 524288:2.973 557056:3.02 786432:3.162 1048576:3.263 1114112:3.261 1572864:2.959 2097152:3.319 2228224:3.431 3145728:3.497 4194304:3.532 4456448:3.443 6291456:3.481 8388608:3.465 33554432:5.88 268435456:6.24" />
    </link>
    <link id="CUDA0-RAM" bandwidth="55.433GBps" latency="6.4432us">
      <prop id="nodetwin.origin" value="measured" />
      <prop id="nodetwin.spread" value="0.004" />
      <prop id="nodetwin.opposite" value="RAM-CUDA0" />
      <prop id="nodetwin.duplex" value="0.9162" />
      <prop id="nodetwin.queue" value="CUDA0:download" />
      <prop id="nodetwin.overlap" value="0.818" />
      <prop id="nodetwin.handover" value="0.464" />
      <prop id="nodetwin.curve.pinned" value="1:1 64:1.004 256:1.002 1024:0.9934 2048:0.9984 4096:1.01 6144:1.011 8192:1.005 12288:0.997 16384:0.9969 24576:0.9973 32768:0.9924 49152:0.994 65536:0.9986 98304:0.9972 131072:1.002 196608:1.006 262144:1.004 393216:1.002 524288:1.001 786432:0.9992 1048576:1.026 1572864:1.018 2097152:1.014 3145728:1.011 4194304:1.008 6291456:1.005 8388608:1.004 16777216:1.001 33554432:1 67108864:1.004" />
      <prop id="nodetwin.curve.pageable" value="1:1.289 64:1.296 256:1.295 1024:1.304 2048:1.318 4096:1.344 6144:1.361 8192:1.383 12288:1.419 16384:1.458 24576:1.557 32768:1.677 49152:1.88 65536:2.035 69632:2.081 98304:2.321 131072:2.303 139264:2.344 196608:2.65 262144:2.91 278528:2.952 393216:3.31 524288:3.194 557056:3.243 786432:3.533 1048576:3.605 1114112:4.238 1572864:4.154 2097152:3.841 2228224:4.019 3145728:3.686 4194304:3.687 6291456:3.678 8388608:3.503 16777216:3.391 33554432:3.321 67108864:3.325" />
      <prop id="nodetwin.curve.write-combined" value="1:0.9995 64:1.002 256:1.003 1024:1.001 2048:0.9982 4096:1.014 6144:1.008 8192:1.015 12288:0.9981 16384:1.001 24576:1.002 32768:0.9953 49152:0.9948 65536:1 98304:1.004 131072:1.002 196608:1.003 262144:1.002 393216:0.9999 524288:1.002 786432:1.002 1048576:1.005 1572864:1.008 2097152:1.006 3145728:1.006 4194304:1.003 6291456:0.9999 8388608:1.001 16777216:1 33554432:1" />
      <prop id="nodetwin.curve.pageable-warm" value="1:1.259 64:1.293 256:1.304 1024:1.297 2048:1.315 4096:1.347 6144:1.357 8192:1.385 12288:1.413 16384:1.461 24576:1.539 32768:1.681 49152:1.872 65536:2.042 69632:2.064 98304:2.328 131072:2.302 139264:2.366 196608:2.647 262144:2.905 278528:3.003 393216:3.341 524288:3.541 557056:3.646 786432:4.003 1048576:4.015 1114112:4.355 1572864:4.168 2097152:3.905 2228224:3.989 3145728:3.722 4194304:3.601 4456448:3.686 6291456:3.556 8388608:3.429 33554432:3.379 268435456:3.325" />
    </link>
    <link id="CUDA0-CUDA0" bandwidth="2000.6GBps" latency="9.1082us">
      <prop id="nodetwin.origin" value="measured" />
      <prop id="nodetwin.spread" value="0.017" />
      <prop id="nodetwin.queue" value="CUDA0-CUDA0" />
      <prop id="nodetwin.curve.pinned" value="1:1 64:1.004 256:1.018 1024:1.032 2048:1.032 4096:1.011 6144:1.03 8192:1.009 12288:1.033 16384:1.027 24576:1.021 32768:1.024 49152:1.023 65536:1.034 98304:1.043 131072:1.034 196608:1.017 262144:1.008 393216:1.018 524288:1.027 786432:1.044 1048576:0.9704 1572864:1.001 2097152:0.9611 3145728:0.9416 4194304:0.9506 6291456:0.9211 8388608:0.8781 16777216:0.8016 33554432:1 67108864:0.9767" />
    </link>
    <link id="Share" bandwidth="101.86GBps" latency="0us">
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
