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
  <zone id="h200" routing="Full">
    <prop id="nodetwin.format" value="1" />
    <prop id="nodetwin.description" value="1 x NVIDIA H200, 16 x Intel(R) Xeon(R) Processor core" />
    <host id="MAIN" speed="2Gf" />
    <host id="RAM" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
      <prop id="memsize" value="135128395776" />
    </host>
    <host id="CUDA0" speed="56640Gf">
      <prop id="model" value="NVIDIA H200" />
      <prop id="memsize" value="150109880320" />
      <prop id="nodetwin.calls.launch_call_s" value="4.685e-06" />
      <prop id="nodetwin.calls.copy_call_s" value="2.184e-06" />
      <prop id="nodetwin.calls.memset_call_s" value="1.237e-06" />
      <prop id="nodetwin.calls.record_call_s" value="1.291e-06" />
      <prop id="nodetwin.calls.wait_call_s" value="2.073e-07" />
      <prop id="nodetwin.calls.query_call_s" value="4.372e-07" />
      <prop id="nodetwin.calls.graph_call_s" value="2.085e-06" />
      <prop id="nodetwin.calls.graph_node_call_s" value="9.93e-09" />
      <prop id="nodetwin.calls.launch_latency_s" value="7.444e-06" />
      <prop id="nodetwin.calls.wake_latency_s" value="2.125e-06" />
      <prop id="nodetwin.calls.kernel_gap_s" value="9.466e-07" />
      <prop id="nodetwin.calls.graph_gap_s" value="8.919e-09" />
      <prop id="nodetwin.calls.queue_depth" value="1022" />
      <prop id="nodetwin.calls.multiprocessors" value="132" />
      <prop id="nodetwin.calls.concurrent_kernels" value="128" />
    </host>
    <host id="CPU0" speed="122.5Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU1" speed="122.5Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU2" speed="122.5Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU3" speed="122.5Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU4" speed="122.5Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU5" speed="122.5Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU6" speed="122.5Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU7" speed="122.5Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU8" speed="122.5Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU9" speed="122.5Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU10" speed="122.5Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU11" speed="122.5Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU12" speed="122.5Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU13" speed="122.5Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU14" speed="122.5Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU15" speed="122.5Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <!-- Edit bandwidth and latency freely: the props are relative to them. -->
    <link id="RAM-CUDA0" bandwidth="52.462GBps" latency="6.8319us">
      <prop id="nodetwin.origin" value="measured" />
      <prop id="nodetwin.spread" value="0.073" />
      <prop id="nodetwin.opposite" value="CUDA0-RAM" />
      <prop id="nodetwin.duplex" value="0.7163" />
      <prop id="nodetwin.queue" value="CUDA0:upload" />
      <prop id="nodetwin.overlap" value="0.929" />
      <prop id="nodetwin.curve.pinned" value="1:1 64:1.088 256:1.132 1024:1.135 2048:1.184 4096:1.211 6144:1.232 8192:1.29 12288:1.347 16384:1.474 24576:1.579 32768:1.316 49152:1.312 65536:1.286 98304:1.303 131072:1.291 196608:1.237 262144:1.226 393216:1.175 524288:1.155 786432:1.113 1048576:1.083 1572864:1.089 2097152:1.072 3145728:1.027 4194304:1.022 6291456:1.028 8388608:1.007 16777216:1.014 33554432:1 67108864:1.009 134217728:1.017" />
      <prop id="nodetwin.curve.pageable" value="1:1.033 64:1.102 256:1.147 1024:1.176 2048:1.195 4096:1.28 6144:1.308 8192:1.379 12288:1.501 16384:1.672 24576:1.971 32768:2.218 49152:2.696 65536:3.008 69632:2.954 98304:3.359 131072:3.885 139264:3.881 196608:4.446 262144:5.522 278528:5.408 393216:5.996 524288:6.746 557056:6.823 786432:7.393 1048576:8.426 1114112:8.173 1572864:8.418 2097152:8.646 2228224:8.701 3145728:9.414 4194304:9.289 6291456:9.337 8388608:10.46 16777216:10.02 33554432:9.494 67108864:10.23 134217728:10.09" />
      <prop id="nodetwin.curve.write-combined" value="1:1.008 64:1.088 256:1.119 1024:1.153 2048:1.17 4096:1.195 6144:1.234 8192:1.285 12288:1.336 16384:1.483 24576:1.606 32768:1.329 49152:1.307 65536:1.307 98304:1.287 131072:1.26 196608:1.253 262144:1.22 393216:1.186 524288:1.157 786432:1.106 1048576:1.08 1572864:1.065 2097152:1.057 3145728:1.063 4194304:1.036 6291456:1.029 8388608:1.008 16777216:1.019 33554432:0.9958" />
      <prop id="nodetwin.curve.pageable-warm" value="1:1.014 64:1.114 256:1.137 1024:1.139 2048:1.175 4096:1.232 6144:1.26 8192:1.283 12288:1.367 16384:1.455 24576:1.581 32768:1.749 49152:2.104 65536:2.374 69632:2.104 98304:2.266 131072:2.41 139264:2.451 196608:2.654 262144:2.895 278528:2.946 393216:3.224 524288:3.443 557056:3.468 786432:3.711 1048576:3.971 1114112:3.864 1572864:3.723 2097152:4.32 2228224:4.285 3145728:4.607 4194304:4.523 4456448:4.333 6291456:5.761 8388608:8.561 33554432:9.452 268435456:10.09" />
    </link>
    <link id="CUDA0-RAM" bandwidth="53.267GBps" latency="7.7978us">
      <prop id="nodetwin.origin" value="measured" />
      <prop id="nodetwin.spread" value="0.056" />
      <prop id="nodetwin.opposite" value="RAM-CUDA0" />
      <prop id="nodetwin.duplex" value="0.9117" />
      <prop id="nodetwin.queue" value="CUDA0:download" />
      <prop id="nodetwin.overlap" value="0.793" />
      <prop id="nodetwin.handover" value="0.793" />
      <prop id="nodetwin.curve.pinned" value="1:1 64:1.001 256:1.003 1024:0.9991 2048:1.007 4096:1.018 6144:1.007 8192:1.014 12288:1.003 16384:0.9962 24576:1.008 32768:0.9868 49152:0.993 65536:0.9875 98304:0.9918 131072:0.9898 196608:0.99 262144:0.9846 393216:0.9822 524288:0.9821 786432:0.9762 1048576:0.9781 1572864:0.983 2097152:0.9778 3145728:0.9857 4194304:0.9767 6291456:0.9802 8388608:0.9755 16777216:0.9906 33554432:1 67108864:1.01 134217728:1.004" />
      <prop id="nodetwin.curve.pageable" value="1:1.341 64:1.356 256:1.349 1024:1.343 2048:1.363 4096:1.388 6144:1.436 8192:1.442 12288:1.461 16384:1.519 24576:1.663 32768:1.771 49152:1.956 65536:2.123 69632:2.147 98304:2.395 131072:2.634 139264:2.7 196608:3.045 262144:3.398 278528:3.461 393216:3.521 524288:3.552 557056:3.642 786432:4.232 1048576:4.238 1114112:5.283 1572864:5.271 2097152:4.798 2228224:5.161 3145728:4.708 4194304:4.672 6291456:4.744 8388608:4.609 16777216:4.509 33554432:4.613 67108864:4.562 134217728:4.54" />
      <prop id="nodetwin.curve.write-combined" value="1:0.9978 64:0.9944 256:0.9941 1024:1.014 2048:0.9942 4096:1.01 6144:1.013 8192:1.013 12288:1.005 16384:0.9992 24576:1.011 32768:0.9865 49152:0.9808 65536:0.9758 98304:0.9896 131072:0.9846 196608:0.9884 262144:0.989 393216:0.9771 524288:0.9787 786432:0.9753 1048576:0.973 1572864:0.9799 2097152:0.9794 3145728:0.9804 4194304:0.9794 6291456:0.9798 8388608:0.9821 16777216:0.9959 33554432:0.9989" />
      <prop id="nodetwin.curve.pageable-warm" value="1:1.324 64:1.351 256:1.353 1024:1.362 2048:1.363 4096:1.409 6144:1.394 8192:1.435 12288:1.46 16384:1.506 24576:1.669 32768:1.761 49152:1.97 65536:2.154 69632:2.187 98304:2.431 131072:2.635 139264:2.6 196608:3.011 262144:3.38 278528:3.551 393216:3.906 524288:4.276 557056:4.407 786432:4.629 1048576:4.612 1114112:5.362 1572864:5.152 2097152:5.098 2228224:4.937 3145728:4.758 4194304:4.629 4456448:4.875 6291456:4.582 8388608:4.612 33554432:4.513 268435456:4.54" />
    </link>
    <link id="CUDA0-CUDA0" bandwidth="2017.5GBps" latency="11.617us">
      <prop id="nodetwin.origin" value="measured" />
      <prop id="nodetwin.spread" value="0.045" />
      <prop id="nodetwin.queue" value="CUDA0-CUDA0" />
      <prop id="nodetwin.curve.pinned" value="1:1 64:0.9902 256:1.009 1024:0.9993 2048:0.9946 4096:1.004 6144:0.9881 8192:1.006 12288:1.016 16384:1.007 24576:1.01 32768:0.994 49152:1.014 65536:1.004 98304:0.9792 131072:1.013 196608:1.003 262144:1.008 393216:1.007 524288:1.018 786432:1.011 1048576:0.9881 1572864:0.9718 2097152:0.9542 3145728:0.9585 4194304:0.9467 6291456:0.9318 8388608:0.873 16777216:0.8315 33554432:1 67108864:0.9839 134217728:0.9626" />
    </link>
    <link id="Share" bandwidth="86.151GBps" latency="0us">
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
