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
  <zone id="h100" routing="Full">
    <prop id="nodetwin.format" value="1" />
    <prop id="nodetwin.description" value="1 x NVIDIA H100 80GB HBM3, 16 x Intel(R) Xeon(R) Processor core" />
    <host id="MAIN" speed="2Gf" />
    <host id="RAM" speed="2Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
      <prop id="memsize" value="135128383488" />
    </host>
    <host id="CUDA0" speed="56480Gf">
      <prop id="model" value="NVIDIA H100 80GB HBM3" />
      <prop id="memsize" value="85017493504" />
      <prop id="nodetwin.calls.launch_call_s" value="3.047e-06" />
      <prop id="nodetwin.calls.copy_call_s" value="1.656e-06" />
      <prop id="nodetwin.calls.memset_call_s" value="9.546e-07" />
      <prop id="nodetwin.calls.record_call_s" value="1.01e-06" />
      <prop id="nodetwin.calls.wait_call_s" value="1.371e-07" />
      <prop id="nodetwin.calls.query_call_s" value="2.788e-07" />
      <prop id="nodetwin.calls.graph_call_s" value="1.459e-06" />
      <prop id="nodetwin.calls.graph_node_call_s" value="1.843e-09" />
      <prop id="nodetwin.calls.launch_latency_s" value="6.315e-06" />
      <prop id="nodetwin.calls.wake_latency_s" value="2.05e-06" />
      <prop id="nodetwin.calls.kernel_gap_s" value="1.26e-06" />
      <prop id="nodetwin.calls.graph_gap_s" value="2.67e-07" />
      <prop id="nodetwin.calls.queue_depth" value="1022" />
      <prop id="nodetwin.calls.multiprocessors" value="132" />
      <prop id="nodetwin.calls.concurrent_kernels" value="128" />
    </host>
    <host id="CPU0" speed="70.34Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU1" speed="70.34Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU2" speed="70.34Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU3" speed="70.34Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU4" speed="70.34Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU5" speed="70.34Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU6" speed="70.34Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU7" speed="70.34Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU8" speed="70.34Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU9" speed="70.34Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU10" speed="70.34Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU11" speed="70.34Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU12" speed="70.34Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU13" speed="70.34Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU14" speed="70.34Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <host id="CPU15" speed="70.34Gf">
      <prop id="model" value="Intel(R) Xeon(R) Processor" />
    </host>
    <!-- Edit bandwidth and latency freely: the props are relative to them. -->
    <link id="RAM-CUDA0" bandwidth="48.639GBps" latency="6.3588us">
      <prop id="nodetwin.origin" value="measured" />
      <prop id="nodetwin.spread" value="0.075" />
      <prop id="nodetwin.opposite" value="CUDA0-RAM" />
      <prop id="nodetwin.duplex" value="0.5555" />
      <prop id="nodetwin.queue" value="CUDA0:upload" />
      <prop id="nodetwin.overlap" value="0.974" />
      <prop id="nodetwin.curve.pinned" value="1:1 64:1.083 256:1.104 1024:1.138 2048:1.153 4096:1.196 6144:1.225 8192:1.26 12288:1.338 16384:1.455 24576:1.58 32768:1.315 49152:1.316 65536:1.313 98304:1.285 131072:1.273 196608:1.22 262144:1.202 393216:1.157 524288:1.114 786432:1.093 1048576:1.073 1572864:1.037 2097152:1.012 3145728:1.016 4194304:1.002 6291456:0.9801 8388608:0.9763 16777216:1 33554432:1 67108864:1.03 134217728:1.012" />
      <prop id="nodetwin.curve.pageable" value="1:1.015 64:1.098 256:1.124 1024:1.146 2048:1.189 4096:1.229 6144:1.31 8192:1.367 12288:1.447 16384:1.62 24576:1.865 32768:2.067 49152:2.462 65536:2.822 69632:2.671 98304:3.006 131072:3.364 139264:3.331 196608:3.813 262144:4.233 278528:4.305 393216:4.989 524288:5.289 557056:5.223 786432:5.54 1048576:6.139 1114112:5.92 1572864:6.193 2097152:6.438 2228224:6.319 3145728:6.514 4194304:6.822 6291456:6.851 8388608:6.591 16777216:6.596 33554432:6.734 67108864:6.724 134217728:6.818" />
      <prop id="nodetwin.curve.write-combined" value="1:0.9999 64:1.092 256:1.099 1024:1.139 2048:1.153 4096:1.196 6144:1.228 8192:1.257 12288:1.316 16384:1.433 24576:1.572 32768:1.313 49152:1.313 65536:1.296 98304:1.3 131072:1.283 196608:1.241 262144:1.21 393216:1.171 524288:1.16 786432:1.14 1048576:1.102 1572864:1.089 2097152:1.052 3145728:1.053 4194304:1.053 6291456:1.051 8388608:1.033 16777216:1.026 33554432:1.01" />
      <prop id="nodetwin.curve.pageable-warm" value="1:0.9966 64:1.08 256:1.099 1024:1.128 2048:1.152 4096:1.189 6144:1.222 8192:1.252 12288:1.32 16384:1.44 24576:1.568 32768:1.743 49152:2.077 65536:2.344 69632:2.148 98304:2.309 131072:2.422 139264:2.48 196608:2.689 262144:2.904 278528:2.94 393216:3.185 524288:3.368 557056:3.432 786432:3.636 1048576:3.798 1114112:3.71 1572864:3.525 2097152:4.019 2228224:3.988 3145728:4.314 4194304:4.357 4456448:4.154 6291456:4.376 8388608:4.428 33554432:6.642 268435456:6.818" />
    </link>
    <link id="CUDA0-RAM" bandwidth="51.994GBps" latency="7.1721us">
      <prop id="nodetwin.origin" value="measured" />
      <prop id="nodetwin.spread" value="0.078" />
      <prop id="nodetwin.opposite" value="RAM-CUDA0" />
      <prop id="nodetwin.duplex" value="0.6975" />
      <prop id="nodetwin.queue" value="CUDA0:download" />
      <prop id="nodetwin.overlap" value="0.753" />
      <prop id="nodetwin.handover" value="0.753" />
      <prop id="nodetwin.curve.pinned" value="1:1 64:0.9999 256:1.001 1024:1.007 2048:1.004 4096:1.001 6144:1.003 8192:0.999 12288:0.9903 16384:1 24576:1.001 32768:0.9954 49152:1.007 65536:1.001 98304:0.9987 131072:0.993 196608:0.9874 262144:0.9808 393216:0.9766 524288:0.9698 786432:0.971 1048576:0.9658 1572864:0.9928 2097152:0.9798 3145728:0.9928 4194304:0.9772 6291456:0.9938 8388608:0.9754 16777216:0.9848 33554432:1 67108864:1.01 134217728:1.012" />
      <prop id="nodetwin.curve.pageable" value="1:1.294 64:1.313 256:1.323 1024:1.319 2048:1.333 4096:1.367 6144:1.395 8192:1.427 12288:1.472 16384:1.535 24576:1.722 32768:1.878 49152:2.144 65536:2.377 69632:2.437 98304:2.772 131072:2.659 139264:2.732 196608:3.137 262144:3.524 278528:3.563 393216:3.755 524288:3.871 557056:3.993 786432:4.376 1048576:4.391 1114112:5.485 1572864:5.337 2097152:4.98 2228224:5.225 3145728:4.944 4194304:4.875 6291456:4.754 8388608:4.697 16777216:4.621 33554432:4.475 67108864:4.507 134217728:4.542" />
      <prop id="nodetwin.curve.write-combined" value="1:0.9979 64:0.9962 256:0.9969 1024:1.005 2048:0.9984 4096:0.997 6144:1 8192:1.005 12288:0.9907 16384:0.9929 24576:0.9929 32768:0.9879 49152:1.001 65536:0.999 98304:0.9966 131072:0.9983 196608:0.9854 262144:0.9826 393216:0.9781 524288:0.9698 786432:0.9658 1048576:0.9633 1572864:0.9787 2097152:0.982 3145728:0.9911 4194304:0.9817 6291456:0.9707 8388608:0.9833 16777216:0.9963 33554432:1.022" />
      <prop id="nodetwin.curve.pageable-warm" value="1:1.285 64:1.302 256:1.302 1024:1.316 2048:1.331 4096:1.366 6144:1.389 8192:1.417 12288:1.477 16384:1.546 24576:1.716 32768:1.859 49152:2.133 65536:2.364 69632:2.431 98304:2.776 131072:2.669 139264:2.768 196608:3.153 262144:3.469 278528:3.541 393216:4.013 524288:4.42 557056:4.539 786432:4.944 1048576:5.059 1114112:5.273 1572864:5.336 2097152:5.119 2228224:5.17 3145728:4.945 4194304:4.84 4456448:4.888 6291456:4.834 8388608:4.706 33554432:4.567 268435456:4.542" />
    </link>
    <link id="CUDA0-CUDA0" bandwidth="1407.1GBps" latency="9.923us">
      <prop id="nodetwin.origin" value="measured" />
      <prop id="nodetwin.spread" value="0.022" />
      <prop id="nodetwin.queue" value="CUDA0-CUDA0" />
      <prop id="nodetwin.curve.pinned" value="1:1 64:1.004 256:1.004 1024:0.9951 2048:1.016 4096:1.005 6144:1.004 8192:1.012 12288:1.014 16384:1.005 24576:1.012 32768:1.008 49152:1.009 65536:1.014 98304:1.007 131072:1.007 196608:1.004 262144:1.004 393216:0.9988 524288:1.006 786432:0.9929 1048576:0.9619 1572864:0.9471 2097152:0.9194 3145728:0.8959 4194304:0.8689 6291456:0.8338 8388608:0.7912 16777216:0.7618 33554432:1 67108864:0.9709 134217728:0.9505" />
    </link>
    <link id="Share" bandwidth="63.291GBps" latency="0us">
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
