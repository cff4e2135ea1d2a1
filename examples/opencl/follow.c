/* Hands a scene's packed arrays to an OpenCL kernel. usage: follow follow.cl /usr/include/blitray */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../c/scene.h"

static void check_cl(cl_int status) {
    if (status == CL_SUCCESS) return;
    fprintf(stderr, "OpenCL has failed with %d\n", status);
    exit(1);
}

static cl_kernel build_kernel(cl_context context, cl_device_id device, const char* file, const char* headers) {
    char source[4096], options[4096], log[16384];
    const char* sources[] = {source};
    cl_int status;
    snprintf(source, sizeof source, "#include \"%s\"\n", file);
    snprintf(options, sizeof options, "-I . -I %s", headers);
    cl_program program = clCreateProgramWithSource(context, 1, sources, NULL, &status);
    check_cl(status);
    status = clBuildProgram(program, 1, &device, options, NULL, NULL);
    if (status != CL_SUCCESS &&
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL) == 0)
        fputs(log, stderr);
    check_cl(status);
    cl_kernel kernel = clCreateKernel(program, "follow", &status);
    check_cl(status);
    return kernel;
}

static cl_mem pass_bytes(cl_context context, cl_kernel kernel, cl_uint argument, const void* bytes, size_t size) {
    cl_int status;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, (void*)bytes, &status);
    check_cl(status);
    check_cl(clSetKernelArg(kernel, argument, sizeof(cl_mem), &buffer));
    return buffer;
}

static void pass_texel_buffers(blitray_renderer* renderer, cl_context context, cl_kernel kernel) {
    int32_t count = 0;
    size_t total = 0, size;
    const void* bytes;
    for (; blitray_get_packed(renderer, "texel_buffers", count, NULL, &size) == BLITRAY_OK; ++count) total += size;
    char* texels = malloc(total + 1);
    cl_ulong* starts = calloc(count + 1, sizeof *starts);
    for (int32_t i = 0; i < count; ++i) {
        check(blitray_get_packed(renderer, "texel_buffers", i, &bytes, &size));
        if (size > 0) memcpy(texels + starts[i], bytes, size);
        starts[i + 1] = starts[i] + size;
    }
    pass_bytes(context, kernel, 3, texels, total + 1);
    pass_bytes(context, kernel, 4, starts, (count + 1) * sizeof *starts);
    free(texels);
    free(starts);
}

int main(int argc, char** argv) {
    if (argc != 3) return fputs("usage: follow KERNEL.cl FOLDER-THAT-HOLDS-kernels/layout.h\n", stderr), 2;
    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    check_cl(clGetPlatformIDs(1, &platform, NULL));
    check_cl(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check_cl(status);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check_cl(status);
    cl_kernel kernel = build_kernel(context, device, argv[1], argv[2]);

    blitray_scene* scene = make_scene();
    blitray_renderer* renderer;
    check(blitray_create_renderer(scene, "cpu", &renderer));
    const char* arrays[] = {"colliders", "materials", "textures"};
    const void* bytes;
    size_t size;
    for (cl_uint i = 0; i < 3; ++i) {
        check(blitray_get_packed(renderer, arrays[i], 0, &bytes, &size));
        pass_bytes(context, kernel, i, bytes, size);
    }
    pass_texel_buffers(renderer, context, kernel);

    check(blitray_get_packed(renderer, "collider_indices", 0, &bytes, &size));
    const int32_t* indices = bytes;
    const size_t count = size / sizeof *indices;
    cl_uint(*results)[3] = calloc(count, sizeof *results);
    cl_mem output = pass_bytes(context, kernel, 5, results, count * sizeof *results);
    check_cl(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL));
    check_cl(clEnqueueReadBuffer(queue, output, CL_TRUE, 0, count * sizeof *results, results, 0, NULL, NULL));
    for (size_t i = 0; i < count; ++i) {
        if (results[i][0] == 0) continue;
        printf("collider %d: a texture of %u x %u, whose last texel is #%08x\n", indices[i], results[i][0],
               results[i][1], results[i][2]);
    }
    free(results);
    blitray_destroy_renderer(renderer);
    blitray_destroy_scene(scene);
    return 0;
}
