// A declaration for each symbol of the CUDA runtime that is wrapped. cmake/WrapRuntime.cmake reads
// the signatures from here.
#pragma once

// With this macro, the toolkit declares each _ptsz, _ptds and _v2 symbol under its own name.
#ifndef __CUDA_API_VERSION_INTERNAL
#error "define __CUDA_API_VERSION_INTERNAL before any CUDA header is read"
#endif
#include <cuda_runtime_api.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the toolkit dictates these names.
extern "C" {

// What nvcc's generated code calls. Only nvcc can read the headers that declare these, which are
// crt/host_runtime.h and crt/device_functions.h.
void** __cudaRegisterFatBinary(void* fatbin);
void __cudaRegisterFunction(void** module, const char* host, char* device, const char* name,
                            int thread_limit, uint3* thread, uint3* block, dim3* block_size,
                            dim3* grid_size, int* warp_size);
void __cudaRegisterVar(void** module, char* host, char* device, const char* name, int is_extern,
                       size_t size, int is_constant, int is_global);
void __cudaRegisterManagedVar(void** module, void** host, char* device, const char* name,
                              int is_extern, size_t size, int is_constant, int is_global);
char __cudaInitModule(void** module);
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream);
cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared, void* stream);
cudaError_t __cudaGetKernel(struct CUkern_st** kernel, const void* function);
cudaError_t __cudaLaunchKernel(struct CUkern_st* kernel, dim3 grid, dim3 block, void** arguments,
                               size_t shared, cudaStream_t stream);
cudaError_t __cudaLaunchKernel_ptsz(struct CUkern_st* kernel, dim3 grid, dim3 block,
                                    void** arguments, size_t shared, cudaStream_t stream);

// cuda_profiler_api.h, which conda packages apart.
cudaError_t cudaProfilerStart();
cudaError_t cudaProfilerStop();

// The three headers for interoperation need those of OpenGL, VDPAU and EGL. Here the types of those
// libraries are spelled as what they stand for.

// cuda_gl_interop.h
enum cudaGLDeviceList : unsigned;
cudaError_t cudaGLGetDevices(unsigned* count, int* devices, unsigned room, cudaGLDeviceList list);
cudaError_t cudaGLSetGLDevice(int device);
cudaError_t cudaGLRegisterBufferObject(unsigned buffer);
cudaError_t cudaGLUnregisterBufferObject(unsigned buffer);
cudaError_t cudaGLSetBufferObjectMapFlags(unsigned buffer, unsigned flags);
cudaError_t cudaGLMapBufferObject(void** pointer, unsigned buffer);
cudaError_t cudaGLMapBufferObjectAsync(void** pointer, unsigned buffer, cudaStream_t stream);
cudaError_t cudaGLUnmapBufferObject(unsigned buffer);
cudaError_t cudaGLUnmapBufferObjectAsync(unsigned buffer, cudaStream_t stream);
cudaError_t cudaGraphicsGLRegisterBuffer(cudaGraphicsResource_t* resource, unsigned buffer,
                                         unsigned flags);
cudaError_t cudaGraphicsGLRegisterImage(cudaGraphicsResource_t* resource, unsigned image,
                                        unsigned target, unsigned flags);

// cuda_vdpau_interop.h
using VdpGetProcAddress = unsigned(unsigned device, unsigned function, void** address);
cudaError_t cudaVDPAUGetDevice(int* device, unsigned vdp_device, VdpGetProcAddress* look_up);
cudaError_t cudaVDPAUSetVDPAUDevice(int device, unsigned vdp_device, VdpGetProcAddress* look_up);
cudaError_t cudaGraphicsVDPAURegisterVideoSurface(cudaGraphicsResource_t* resource,
                                                  unsigned surface, unsigned flags);
cudaError_t cudaGraphicsVDPAURegisterOutputSurface(cudaGraphicsResource_t* resource,
                                                   unsigned surface, unsigned flags);

// cuda_egl_interop.h. One call takes a frame by value, so its layout is needed.
using cudaEglStreamConnection = struct CUeglStreamConnection_st*;
enum cudaEglFrameType_enum : unsigned;
enum cudaEglColorFormat_enum : unsigned;
struct cudaEglPlaneDesc_st {
  unsigned width, height, depth, pitch, numChannels;
  cudaChannelFormatDesc channelDesc;
  unsigned reserved[4];
};
struct cudaEglFrame_st {
  union {
    cudaArray_t pArray[3];
    cudaPitchedPtr pPitch[3];
  } frame;
  cudaEglPlaneDesc_st planeDesc[3];
  unsigned planeCount;
  cudaEglFrameType_enum frameType;
  cudaEglColorFormat_enum eglColorFormat;
};
cudaError_t cudaEGLStreamConsumerConnect(cudaEglStreamConnection* connection, void* egl_stream);
cudaError_t cudaEGLStreamConsumerConnectWithFlags(cudaEglStreamConnection* connection,
                                                  void* egl_stream, unsigned flags);
cudaError_t cudaEGLStreamConsumerDisconnect(cudaEglStreamConnection* connection);
cudaError_t cudaEGLStreamConsumerAcquireFrame(cudaEglStreamConnection* connection,
                                              cudaGraphicsResource_t* resource,
                                              cudaStream_t* stream, unsigned timeout);
cudaError_t cudaEGLStreamConsumerReleaseFrame(cudaEglStreamConnection* connection,
                                              cudaGraphicsResource_t resource,
                                              cudaStream_t* stream);
cudaError_t cudaEGLStreamProducerConnect(cudaEglStreamConnection* connection, void* egl_stream,
                                         int width, int height);
cudaError_t cudaEGLStreamProducerDisconnect(cudaEglStreamConnection* connection);
cudaError_t cudaEGLStreamProducerPresentFrame(cudaEglStreamConnection* connection,
                                              cudaEglFrame_st frame, cudaStream_t* stream);
cudaError_t cudaEGLStreamProducerReturnFrame(cudaEglStreamConnection* connection,
                                             cudaEglFrame_st* frame, cudaStream_t* stream);
cudaError_t cudaEventCreateFromEGLSync(cudaEvent_t* event, void* sync, unsigned flags);
cudaError_t cudaGraphicsEGLRegisterImage(cudaGraphicsResource_t* resource, void* image,
                                         unsigned flags);
cudaError_t cudaGraphicsResourceGetMappedEglFrame(cudaEglFrame_st* frame,
                                                  cudaGraphicsResource_t resource, unsigned index,
                                                  unsigned mip_level);
}
// NOLINTEND(bugprone-reserved-identifier)
