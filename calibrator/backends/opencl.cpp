#include "calibrator/machine/device.hpp"
#include "simplatform/base/text.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <thread>

namespace nodetwin {

namespace {

// From extensions, which older headers lack.
constexpr cl_int no_platform_khr = -1001;
constexpr cl_device_info pci_bus_info_khr = 0x410F;
constexpr cl_device_info pci_bus_nv = 0x4008;
constexpr cl_device_info pci_slot_nv = 0x4009;
constexpr cl_device_info pci_domain_nv = 0x400A;

void check_opencl(cl_int status, std::string_view device, std::string_view call) {
  if (status != CL_SUCCESS)
    throw MachineError(fmt::format("{}: {} failed with OpenCL error {}", device, call, status));
}

/// Nothing if the driver does not know the question.
template <class Value>
std::optional<Value> device_info(cl_device_id device, cl_device_info question) {
  Value value{};
  return clGetDeviceInfo(device, question, sizeof value, &value, nullptr) == CL_SUCCESS ? std::optional(value)
                                                                                        : std::nullopt;
}

std::string device_text(cl_device_id device, cl_device_info question) {
  std::size_t size = 0;
  check_opencl(clGetDeviceInfo(device, question, 0, nullptr, &size), "OpenCL", "clGetDeviceInfo");
  std::vector<char> text(size + 1);
  check_opencl(clGetDeviceInfo(device, question, size, text.data(), nullptr), "OpenCL", "clGetDeviceInfo");
  return std::string(trim(text.data()));
}

std::string opencl_bus_id(cl_device_id device) {
  const std::string extensions = device_text(device, CL_DEVICE_EXTENSIONS);
  std::optional<std::array<cl_uint, 4>> id;
  if (extensions.find("cl_khr_pci_bus_info") != std::string::npos) {
    id = device_info<std::array<cl_uint, 4>>(device, pci_bus_info_khr);
  } else if (extensions.find("cl_nv_device_attribute_query") != std::string::npos) {
    const auto ask = [&](cl_device_info question) { return device_info<cl_uint>(device, question).value_or(0); };
    id = {ask(pci_domain_nv), ask(pci_bus_nv), ask(pci_slot_nv) >> 3U, ask(pci_slot_nv) & 7U};
  }
  return id ? fmt::format("{:04x}:{:02x}:{:02x}.{:x}", (*id)[0], (*id)[1], (*id)[2], (*id)[3]) : "";
}

using OpenClQueue = std::shared_ptr<_cl_command_queue>;

class OpenClStream final : public Stream {
public:
  OpenClStream(std::string device, OpenClQueue queue) : device_(std::move(device)), queue_(std::move(queue)) {}

  void copy(Place dst, Place src, std::uint64_t bytes) override {
    if (bytes == 0) // OpenCL refuses an empty copy.
      return;
    const auto memory = [](const Place& place) { return static_cast<cl_mem>(place.handle); };
    cl_command_queue queue = queue_.get();
    cl_event event = nullptr;
    if (!src.on_device)
      check(clEnqueueWriteBuffer(queue, memory(dst), CL_FALSE, dst.offset, bytes, src.address(), 0, nullptr, &event),
            "clEnqueueWriteBuffer");
    else if (!dst.on_device)
      check(clEnqueueReadBuffer(queue, memory(src), CL_FALSE, src.offset, bytes, dst.address(), 0, nullptr, &event),
            "clEnqueueReadBuffer");
    else
      check(clEnqueueCopyBuffer(queue, memory(src), memory(dst), src.offset, dst.offset, bytes, 0, nullptr, &event),
            "clEnqueueCopyBuffer");
    last_.reset(event);
    check(clFlush(queue), "clFlush");
  }

  bool done() override {
    cl_int state = CL_COMPLETE;
    if (last_)
      check(clGetEventInfo(last_.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr),
            "clGetEventInfo");
    check(std::min(state, CL_SUCCESS), "a copy");
    if (state != CL_COMPLETE)
      std::this_thread::yield(); // The driver's own threads may need this core.
    return state == CL_COMPLETE;
  }

  void wait() override {
    if (cl_event event = last_.get(); event != nullptr)
      check(clWaitForEvents(1, &event), "clWaitForEvents");
  }

private:
  void check(cl_int status, std::string_view call) const { check_opencl(status, device_, call); }

  std::string device_;
  OpenClQueue queue_;
  std::unique_ptr<_cl_event, decltype(&clReleaseEvent)> last_{nullptr, clReleaseEvent};
};

/// The chosen devices of one OpenCL platform share a context, and so their pinned RAM.
struct OpenClFamily {
  cl_platform_id platform = nullptr;
  std::vector<cl_device_id> devices{};
  std::shared_ptr<_cl_context> context{};
};

class OpenClDevice final : public Device {
public:
  OpenClDevice(std::size_t number, cl_device_id id, std::shared_ptr<OpenClFamily> shared, std::size_t family_number)
      : id_(id), shared_(std::move(shared)) {
    node = {.name = host_name(HostKind::OpenCL, number),
            .model = device_text(id, CL_DEVICE_NAME),
            .memory_bytes = device_info<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_SIZE).value_or(0),
            .pci = opencl_bus_id(id)};
    family = fmt::format("OpenCL platform {}", family_number);
  }

  std::uint64_t room() override {
    return std::min<std::uint64_t>(node.memory_bytes,
                                   device_info<cl_ulong>(id_, CL_DEVICE_MAX_MEM_ALLOC_SIZE).value_or(0));
  }

  /// A driver finds the memory only at first use, so the buffer is filled here.
  Buffer allocate(std::uint64_t bytes) override {
    const std::shared_ptr<_cl_mem> memory = create_buffer(bytes, CL_MEM_READ_WRITE);
    const OpenClQueue queue = create_queue();
    const cl_uchar pattern = 1;
    check(clEnqueueFillBuffer(queue.get(), memory.get(), &pattern, 1, 0, bytes, 0, nullptr, nullptr),
          "clEnqueueFillBuffer");
    check(clFinish(queue.get()), "clFinish");
    return {memory, bytes, true};
  }

  /// OpenCL has no call for pinned memory: drivers pin a buffer that is allocated in RAM and kept mapped.
  Buffer allocate_host(std::uint64_t bytes, MemoryKind /*kind*/) override {
    const std::shared_ptr<_cl_mem> memory = create_buffer(bytes, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR);
    const OpenClQueue queue = create_queue();
    cl_int status = CL_SUCCESS;
    void* address = clEnqueueMapBuffer(queue.get(), memory.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0,
                                       nullptr, nullptr, &status);
    check(status, "clEnqueueMapBuffer");
    std::memset(address, 1, bytes);
    const auto unmap = [memory, queue](void* mapped) {
      clEnqueueUnmapMemObject(queue.get(), memory.get(), mapped, 0, nullptr, nullptr);
      clFinish(queue.get());
    };
    return {{address, unmap}, bytes};
  }

  std::unique_ptr<Stream> open_stream() override { return std::make_unique<OpenClStream>(node.name, create_queue()); }

private:
  void check(cl_int status, std::string_view call) const { check_opencl(status, node.name, call); }

  cl_context context() {
    if (!shared_->context) {
      const std::array<cl_context_properties, 3> properties{
          CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(shared_->platform), 0};
      cl_int status = CL_SUCCESS;
      cl_context made = clCreateContext(properties.data(), static_cast<cl_uint>(shared_->devices.size()),
                                        shared_->devices.data(), nullptr, nullptr, &status);
      check(status, "clCreateContext");
      shared_->context.reset(made, clReleaseContext);
    }
    return shared_->context.get();
  }

  OpenClQueue create_queue() {
    cl_int status = CL_SUCCESS;
    cl_command_queue queue = clCreateCommandQueue(context(), id_, 0, &status);
    check(status, "clCreateCommandQueue");
    return {queue, [](cl_command_queue finished) {
              clFinish(finished); // After a failure elsewhere, copies may still be using the buffers.
              clReleaseCommandQueue(finished);
            }};
  }

  std::shared_ptr<_cl_mem> create_buffer(std::uint64_t bytes, cl_mem_flags flags) {
    cl_int status = CL_SUCCESS;
    cl_mem memory = clCreateBuffer(context(), flags, bytes, nullptr, &status);
    check(status, "clCreateBuffer");
    return {memory, clReleaseMemObject};
  }

  cl_device_id id_;
  std::shared_ptr<OpenClFamily> shared_;
};

std::vector<cl_platform_id> opencl_platforms() {
  cl_uint count = 0;
  const cl_int status = clGetPlatformIDs(0, nullptr, &count);
  if (status == no_platform_khr || (status == CL_SUCCESS && count == 0))
    return {};
  check_opencl(status, "OpenCL", "clGetPlatformIDs");
  std::vector<cl_platform_id> platforms(count);
  check_opencl(clGetPlatformIDs(count, platforms.data(), nullptr), "OpenCL", "clGetPlatformIDs");
  return platforms;
}

std::vector<cl_device_id> opencl_devices(cl_platform_id platform) {
  cl_uint count = 0;
  const cl_int status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  if (status == CL_DEVICE_NOT_FOUND || (status == CL_SUCCESS && count == 0))
    return {};
  check_opencl(status, "OpenCL", "clGetDeviceIDs");
  std::vector<cl_device_id> devices(count);
  check_opencl(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr), "OpenCL",
               "clGetDeviceIDs");
  return devices;
}

Discovery discover_opencl(const DeviceChoice& choice) {
  Discovery found;
  std::size_t families = 0;
  bool skipped_cpu = false;
  for (cl_platform_id platform : opencl_platforms()) {
    const auto family = std::make_shared<OpenClFamily>(OpenClFamily{platform});
    for (cl_device_id id : opencl_devices(platform)) {
      const bool is_cpu = (device_info<cl_device_type>(id, CL_DEVICE_TYPE).value_or(0) & CL_DEVICE_TYPE_CPU) != 0;
      skipped_cpu |= is_cpu && !choice.opencl_cpu;
      if ((is_cpu && !choice.opencl_cpu) || device_info<cl_bool>(id, CL_DEVICE_AVAILABLE) != CL_TRUE)
        continue;
      family->devices.push_back(id);
      found.devices.push_back(std::make_unique<OpenClDevice>(found.devices.size(), id, family, families));
      found.versions["OpenCL driver of " + found.devices.back()->node.model] = device_text(id, CL_DRIVER_VERSION);
    }
    ++families;
  }
  if (found.devices.empty() && (!choice.backends.empty() || choice.opencl_cpu))
    found.warnings.emplace_back(skipped_cpu ? "OpenCL shows only processors; --opencl-cpu measures them"
                                            : "OpenCL shows no device");
  return found;
}

const bool opencl_registered = register_backend("opencl", discover_opencl);

} // namespace
} // namespace nodetwin
