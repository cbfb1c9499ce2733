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
      <prop id="memsize" value="135128383488" />
    </host>
    <host id="CUDA0" speed="2Gf">
      <prop id="model" value="NVIDIA H100 80GB HBM3" />
      <prop id="memsize" value="85017493504" />
      <prop id="nodetwin.calls.launch_call_s" value="3.893e-06" />
      <prop id="nodetwin.calls.copy_call_s" value="1.887e-06" />
      <prop id="nodetwin.calls.memset_call_s" value="1.096e-06" />
      <prop id="nodetwin.calls.record_call_s" value="1.17e-06" />
      <prop id="nodetwin.calls.wait_call_s" value="1.533e-07" />
      <prop id="nodetwin.calls.query_call_s" value="2.51e-07" />
      <prop id="nodetwin.calls.graph_call_s" value="1.638e-06" />
      <prop id="nodetwin.calls.graph_node_call_s" value="2.973e-09" />
      <prop id="nodetwin.calls.launch_latency_s" value="6.853e-06" />
      <prop id="nodetwin.calls.wake_latency_s" value="1.936e-06" />
      <prop id="nodetwin.calls.kernel_gap_s" value="1.178e-06" />
      <prop id="nodetwin.calls.graph_gap_s" value="8.46e-08" />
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
      <prop id="nodetwin.achieved.memory" value="3004GBps measured" />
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
    <link id="RAM-CUDA0" bandwidth="43.194GBps" latency="6.5161us">
      <prop id="nodetwin.origin" value="measured" />
      <prop id="nodetwin.spread" value="0.033" />
      <prop id="nodetwin.opposite" value="CUDA0-RAM" />
      <prop id="nodetwin.duplex" value="0.5588" />
      <prop id="nodetwin.queue" value="CUDA0:upload" />
      <prop id="nodetwin.overlap" value="0.974" />
      <prop id="nodetwin.curve.pinned" value="1:1 64:1.121 256:1.12 1024:1.132 2048:1.171 4096:1.205 6144:1.258 8192:1.258 12288:1.416 16384:1.441 24576:1.581 32768:1.301 49152:1.301 65536:1.294 98304:1.265 131072:1.247 196608:1.223 262144:1.17 393216:1.154 524288:1.115 786432:1.097 1048576:1.086 1572864:1.051 2097152:1.041 3145728:1.02 4194304:1.014 6291456:0.9565 8388608:0.9743 16777216:1.002 33554432:1 67108864:1.01" />
      <prop id="nodetwin.curve.pageable" value="1:1.028 64:1.112 256:1.163 1024:1.175 2048:1.206 4096:1.253 6144:1.317 8192:1.431 12288:1.438 16384:1.664 24576:1.953 32768:2.095 49152:2.618 65536:2.974 69632:2.852 98304:3.223 131072:3.617 139264:3.878 196608:4.234 262144:4.455 278528:4.74 393216:5.352 524288:5.634 557056:5.881 786432:6.674 1048576:6.78 1114112:6.372 1572864:6.635 2097152:7.404 2228224:7.091 3145728:6.979 4194304:7.245 6291456:7.162 8388608:7.065 16777216:7.162 33554432:7.227 67108864:7.211" />
      <prop id="nodetwin.curve.write-combined" value="1:1 64:1.096 256:1.109 1024:1.144 2048:1.18 4096:1.194 6144:1.233 8192:1.314 12288:1.339 16384:1.469 24576:1.588 32768:1.288 49152:1.306 65536:1.28 98304:1.265 131072:1.227 196608:1.196 262144:1.174 393216:1.154 524288:1.112 786432:1.05 1048576:1.082 1572864:1.054 2097152:1.051 3145728:1.008 4194304:1.024 6291456:0.9562 8388608:0.9578 16777216:1.007 33554432:1.001" />
      <prop id="nodetwin.curve.pageable-warm" value="1:1.004 64:1.094 256:1.114 1024:1.133 2048:1.166 4096:1.231 6144:1.293 8192:1.271 12288:1.315 16384:1.478 24576:1.616 32768:1.787 49152:2.05 65536:2.356 69632:2.16 98304:2.327 131072:2.501 139264:2.565 196608:2.752 262144:2.951 278528:3.017 393216:3.207 524288:3.371 557056:3.495 786432:3.567 1048576:3.814 1114112:3.782 1572864:3.493 2097152:4.133 2228224:4.142 3145728:4.431 4194304:4.475 4456448:4.319 6291456:4.763 8388608:7.135 33554432:7.386 268435456:7.211" />
    </link>
    <link id="CUDA0-RAM" bandwidth="48.786GBps" latency="7.2762us">
      <prop id="nodetwin.origin" value="measured" />
      <prop id="nodetwin.spread" value="0.0099" />
      <prop id="nodetwin.opposite" value="RAM-CUDA0" />
      <prop id="nodetwin.duplex" value="0.6547" />
      <prop id="nodetwin.queue" value="CUDA0:download" />
      <prop id="nodetwin.overlap" value="0.891" />
      <prop id="nodetwin.handover" value="0.794" />
      <prop id="nodetwin.curve.pinned" value="1:1 64:0.9985 256:1.008 1024:0.9935 2048:1.002 4096:1.005 6144:1.009 8192:1.023 12288:1.019 16384:0.9911 24576:1.002 32768:0.9814 49152:0.9932 65536:0.9923 98304:0.9838 131072:0.9843 196608:0.9692 262144:0.9573 393216:0.9649 524288:0.9411 786432:0.9335 1048576:0.9906 1572864:0.9714 2097152:0.9857 3145728:0.9848 4194304:0.9766 6291456:0.9577 8388608:0.9838 16777216:0.9788 33554432:1 67108864:0.9862" />
      <prop id="nodetwin.curve.pageable" value="1:1.308 64:1.308 256:1.311 1024:1.322 2048:1.359 4096:1.383 6144:1.411 8192:1.467 12288:1.517 16384:1.619 24576:1.799 32768:1.968 49152:2.222 65536:2.565 69632:2.605 98304:2.917 131072:2.859 139264:2.9 196608:3.472 262144:3.827 278528:3.717 393216:3.862 524288:4.4 557056:4.065 786432:4.543 1048576:5.375 1114112:5.704 1572864:5.666 2097152:5.465 2228224:5.558 3145728:5.275 4194304:5.192 6291456:5.11 8388608:5.075 16777216:4.82 33554432:4.938 67108864:4.908" />
      <prop id="nodetwin.curve.write-combined" value="1:0.9953 64:1.003 256:1.01 1024:1.009 2048:1.002 4096:1.023 6144:1.02 8192:1.02 12288:1.032 16384:0.9868 24576:1.003 32768:0.9779 49152:1 65536:0.9945 98304:0.9847 131072:0.9689 196608:0.9698 262144:0.9522 393216:0.9514 524288:0.9486 786432:0.9625 1048576:0.9674 1572864:0.9581 2097152:0.9762 3145728:0.9645 4194304:0.9761 6291456:0.954 8388608:0.9808 16777216:0.9766 33554432:0.995" />
      <prop id="nodetwin.curve.pageable-warm" value="1:1.29 64:1.318 256:1.326 1024:1.322 2048:1.347 4096:1.387 6144:1.405 8192:1.437 12288:1.515 16384:1.579 24576:1.787 32768:1.979 49152:2.255 65536:2.508 69632:2.562 98304:2.962 131072:2.842 139264:2.913 196608:3.313 262144:3.729 278528:3.731 393216:4.245 524288:4.633 557056:4.925 786432:5.337 1048576:5.391 1114112:5.942 1572864:5.799 2097152:5.515 2228224:5.506 3145728:5.298 4194304:5.322 4456448:5.151 6291456:5.049 8388608:5.153 33554432:4.972 268435456:4.908" />
    </link>
    <link id="CUDA0-CUDA0" bandwidth="1407.8GBps" latency="10.382us">
      <prop id="nodetwin.origin" value="measured" />
      <prop id="nodetwin.spread" value="0.029" />
      <prop id="nodetwin.queue" value="CUDA0-CUDA0" />
      <prop id="nodetwin.curve.pinned" value="1:1 64:1.007 256:1.021 1024:1.016 2048:1.006 4096:1.013 6144:1.033 8192:1.003 12288:1.029 16384:1.022 24576:1.035 32768:1.015 49152:1.028 65536:1.024 98304:1.025 131072:1.022 196608:1.038 262144:1.008 393216:1.013 524288:1.022 786432:1.011 1048576:0.9704 1572864:0.9328 2097152:0.9559 3145728:0.8968 4194304:0.8727 6291456:0.8507 8388608:0.8025 16777216:0.7728 33554432:1 67108864:0.9679" />
    </link>
    <link id="Share" bandwidth="56.083GBps" latency="0us">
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
