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
      <prop id="memsize" value="135128387584" />
    </host>
    <host id="CUDA0" speed="2Gf">
      <prop id="model" value="NVIDIA H200" />
      <prop id="memsize" value="150109880320" />
      <prop id="nodetwin.calls.launch_call_s" value="4.365e-06" />
      <prop id="nodetwin.calls.copy_call_s" value="1.799e-06" />
      <prop id="nodetwin.calls.memset_call_s" value="9.06e-07" />
      <prop id="nodetwin.calls.record_call_s" value="1.052e-06" />
      <prop id="nodetwin.calls.wait_call_s" value="1.356e-07" />
      <prop id="nodetwin.calls.query_call_s" value="2.164e-07" />
      <prop id="nodetwin.calls.graph_call_s" value="1.349e-06" />
      <prop id="nodetwin.calls.graph_node_call_s" value="2.963e-09" />
      <prop id="nodetwin.calls.launch_latency_s" value="7.036e-06" />
      <prop id="nodetwin.calls.wake_latency_s" value="1.608e-06" />
      <prop id="nodetwin.calls.kernel_gap_s" value="6.461e-07" />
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
      <prop id="nodetwin.achieved.memory" value="4226GBps measured" />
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
    <link id="RAM-CUDA0" bandwidth="51.521GBps" latency="6.3866us">
      <prop id="nodetwin.origin" value="measured" />
      <prop id="nodetwin.spread" value="0.019" />
      <prop id="nodetwin.opposite" value="CUDA0-RAM" />
      <prop id="nodetwin.duplex" value="0.813" />
      <prop id="nodetwin.queue" value="CUDA0:upload" />
      <prop id="nodetwin.overlap" value="0.953" />
      <prop id="nodetwin.curve.pinned" value="1:1 64:1.116 256:1.157 1024:1.205 2048:1.163 4096:1.235 6144:1.235 8192:1.303 12288:1.386 16384:1.475 24576:1.597 32768:1.286 49152:1.314 65536:1.301 98304:1.292 131072:1.263 196608:1.254 262144:1.23 393216:1.15 524288:1.118 786432:1.09 1048576:1.11 1572864:1.039 2097152:1.061 3145728:1.044 4194304:0.9975 6291456:0.9991 8388608:0.9978 16777216:0.9893 33554432:1 67108864:1.011" />
      <prop id="nodetwin.curve.pageable" value="1:0.9839 64:1.089 256:1.151 1024:1.189 2048:1.181 4096:1.282 6144:1.261 8192:1.355 12288:1.486 16384:1.569 24576:1.893 32768:2.177 49152:2.512 65536:3.079 69632:2.71 98304:3.388 131072:3.442 139264:4.09 196608:4.155 262144:4.391 278528:4.62 393216:4.762 524288:6.28 557056:5.677 786432:5.861 1048576:7.022 1114112:6.372 1572864:7.502 2097152:6.996 2228224:8.442 3145728:8.63 4194304:8.302 6291456:8.148 8388608:7.766 16777216:8.517 33554432:8.803 67108864:8.469" />
      <prop id="nodetwin.curve.write-combined" value="1:0.9967 64:1.12 256:1.17 1024:1.205 2048:1.228 4096:1.22 6144:1.254 8192:1.269 12288:1.307 16384:1.463 24576:1.61 32768:1.267 49152:1.268 65536:1.33 98304:1.239 131072:1.247 196608:1.24 262144:1.213 393216:1.169 524288:1.145 786432:1.089 1048576:1.073 1572864:1.054 2097152:1.035 3145728:1.013 4194304:1.039 6291456:1.028 8388608:1.009 16777216:1.008 33554432:0.9829" />
      <prop id="nodetwin.curve.pageable-warm" value="1:1.016 64:1.089 256:1.137 1024:1.163 2048:1.196 4096:1.234 6144:1.253 8192:1.262 12288:1.304 16384:1.443 24576:1.578 32768:1.768 49152:2.063 65536:2.345 69632:2.087 98304:2.201 131072:2.306 139264:2.362 196608:2.597 262144:2.72 278528:2.881 393216:3.044 524288:3.222 557056:3.473 786432:3.466 1048576:3.502 1114112:3.599 1572864:3.408 2097152:3.694 2228224:3.7 3145728:4.572 4194304:4.124 4456448:4.182 6291456:3.992 8388608:8.093 33554432:9.193 268435456:8.469" />
    </link>
    <link id="CUDA0-RAM" bandwidth="54.376GBps" latency="7.1889us">
      <prop id="nodetwin.origin" value="measured" />
      <prop id="nodetwin.spread" value="0.0094" />
      <prop id="nodetwin.opposite" value="RAM-CUDA0" />
      <prop id="nodetwin.duplex" value="0.9464" />
      <prop id="nodetwin.queue" value="CUDA0:download" />
      <prop id="nodetwin.overlap" value="0.795" />
      <prop id="nodetwin.handover" value="0.795" />
      <prop id="nodetwin.curve.pinned" value="1:1 64:0.9477 256:0.9556 1024:1.041 2048:0.9607 4096:0.956 6144:0.9759 8192:1.006 12288:0.9558 16384:0.9452 24576:0.9671 32768:0.9536 49152:0.9891 65536:0.9639 98304:1.009 131072:0.9674 196608:0.9933 262144:0.9914 393216:1.019 524288:1.01 786432:0.9869 1048576:0.9966 1572864:0.9921 2097152:0.9842 3145728:0.9926 4194304:1 6291456:0.9901 8388608:0.9906 16777216:0.9827 33554432:1 67108864:0.9855" />
      <prop id="nodetwin.curve.pageable" value="1:1.234 64:1.267 256:1.337 1024:1.247 2048:1.274 4096:1.311 6144:1.322 8192:1.485 12288:1.423 16384:1.464 24576:1.632 32768:1.717 49152:1.963 65536:2.154 69632:2.193 98304:2.486 131072:2.488 139264:2.601 196608:3.227 262144:3.264 278528:3.581 393216:3.446 524288:3.964 557056:3.51 786432:3.797 1048576:4.313 1114112:5.245 1572864:5.094 2097152:4.855 2228224:4.96 3145728:4.529 4194304:4.539 6291456:4.442 8388608:4.538 16777216:4.32 33554432:4.297 67108864:4.596" />
      <prop id="nodetwin.curve.write-combined" value="1:0.99 64:0.9664 256:0.9604 1024:1.001 2048:0.9791 4096:0.9621 6144:0.9718 8192:0.9898 12288:1.04 16384:1.013 24576:0.9974 32768:0.953 49152:0.9739 65536:0.9954 98304:0.9946 131072:0.9697 196608:0.9725 262144:0.9828 393216:0.9927 524288:0.9919 786432:0.9779 1048576:0.9834 1572864:0.9861 2097152:0.9933 3145728:0.9917 4194304:0.9928 6291456:0.9934 8388608:0.9856 16777216:0.9859 33554432:0.9933" />
      <prop id="nodetwin.curve.pageable-warm" value="1:1.205 64:1.242 256:1.248 1024:1.328 2048:1.331 4096:1.353 6144:1.377 8192:1.453 12288:1.395 16384:1.445 24576:1.627 32768:1.709 49152:1.944 65536:2.139 69632:2.247 98304:2.509 131072:2.515 139264:2.59 196608:3.095 262144:3.205 278528:3.539 393216:3.941 524288:4.287 557056:4.471 786432:4.647 1048576:4.774 1114112:5.309 1572864:5.033 2097152:4.807 2228224:5.062 3145728:5.051 4194304:4.645 4456448:4.793 6291456:4.414 8388608:4.334 33554432:4.178 268435456:4.596" />
    </link>
    <link id="CUDA0-CUDA0" bandwidth="1996.8GBps" latency="11.059us">
      <prop id="nodetwin.origin" value="measured" />
      <prop id="nodetwin.spread" value="0.047" />
      <prop id="nodetwin.queue" value="CUDA0-CUDA0" />
      <prop id="nodetwin.curve.pinned" value="1:1 64:0.9365 256:0.9724 1024:0.9264 2048:0.979 4096:0.9825 6144:1.036 8192:0.9861 12288:0.9896 16384:0.9418 24576:0.9885 32768:0.9751 49152:0.9434 65536:0.9667 98304:0.9599 131072:0.9644 196608:0.9491 262144:0.9738 393216:0.9508 524288:0.9826 786432:0.9743 1048576:0.9458 1572864:0.9291 2097152:0.9521 3145728:0.9505 4194304:0.8848 6291456:0.8782 8388608:0.8318 16777216:0.7862 33554432:1 67108864:0.9811" />
    </link>
    <link id="Share" bandwidth="93.357GBps" latency="0us">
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
