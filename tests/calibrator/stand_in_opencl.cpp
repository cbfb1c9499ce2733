/// Preloaded before the OpenCL loader, it makes PoCL misbehave as STAND_IN_FAULT says:
///   broken   a second platform, on which every query fails
///   amd      the devices are GPUs that give their place as AMD's driver does
///   twice    the same, and a second platform shows them again
/// It also ends the program if one buffer is written from two queues with no wait between.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>

#define REAL(name) reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name))

namespace {

const std::string fault = std::getenv("STAND_IN_FAULT") != nullptr ? std::getenv("STAND_IN_FAULT") : "";
int second_platform = 0;
cl_platform_id first_platform = nullptr;
std::map<cl_mem, cl_command_queue> writers;

cl_platform_id real_platform(cl_platform_id platform) {
  return static_cast<void*>(platform) == &second_platform ? first_platform : platform;
}

cl_int answer(const void* value, std::size_t size, void* into, std::size_t* size_out) {
  if (into != nullptr)
    std::memcpy(into, value, size);
  if (size_out != nullptr)
    *size_out = size;
  return CL_SUCCESS;
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* ids, cl_uint* count) {
  const cl_int status = REAL(clGetPlatformIDs)(1, &first_platform, nullptr);
  const std::array<cl_platform_id, 2> both{first_platform, reinterpret_cast<cl_platform_id>(&second_platform)};
  for (cl_uint index = 0; index < room; ++index)
    ids[index] = both.at(index);
  if (count != nullptr)
    *count = fault == "broken" || fault == "twice" ? 2 : 1;
  return status;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info question, std::size_t size, void* value,
                         std::size_t* size_out) {
  return REAL(clGetPlatformInfo)(real_platform(platform), question, size, value, size_out);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* ids, cl_uint* count) {
  if (fault == "broken" && platform != first_platform)
    return CL_OUT_OF_HOST_MEMORY;
  return REAL(clGetDeviceIDs)(real_platform(platform), type, room, ids, count);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info question, std::size_t size, void* value,
                       std::size_t* size_out) {
  constexpr cl_device_info topology_amd = 0x4037;
  constexpr std::string_view extension = "cl_amd_device_attribute_query";
  constexpr cl_device_type gpu = CL_DEVICE_TYPE_GPU;
  constexpr std::array<cl_uchar, 24> on_bus_c3{1, 0, 0, 0, 0, 0, 0, 0, 0, 0,    0, 0,
                                               0, 0, 0, 0, 0, 0, 0, 0, 0, 0xc3, 0, 0};
  const bool is_amd = fault == "amd" || fault == "twice";
  if (is_amd && question == CL_DEVICE_TYPE)
    return answer(&gpu, sizeof gpu, value, size_out);
  if (is_amd && question == CL_DEVICE_EXTENSIONS)
    return answer(extension.data(), extension.size(), value, size_out);
  if (is_amd && question == topology_amd)
    return answer(on_bus_c3.data(), on_bus_c3.size(), value, size_out);
  return REAL(clGetDeviceInfo)(device, question, size, value, size_out);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, std::size_t offset,
                            std::size_t bytes, const void* from, cl_uint waits, const cl_event* awaited,
                            cl_event* event) {
  if (blocks == CL_FALSE && writers.try_emplace(buffer, queue).first->second != queue)
    std::abort();
  return REAL(clEnqueueWriteBuffer)(queue, buffer, blocks, offset, bytes, from, waits, awaited, event);
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  cl_command_queue queue = nullptr;
  clGetEventInfo(*events, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue, nullptr);
  std::erase_if(writers, [&](const auto& writer) { return writer.second == queue; });
  return REAL(clWaitForEvents)(count, events);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
