#pragma once

// The plain OpenGL that an application already has. Nothing here knows TexelDB. The objects last
// as long as the context, which lasts as long as the process.

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>

#include <array>
#include <stdexcept>
#include <string>
#include <vector>

/// Makes an OpenGL 4.5 context current, on the first device that has one. It needs no window.
inline void open_context() {
    const auto list_devices =
        reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
    std::array<EGLDeviceEXT, 16> devices{};
    EGLint count = 0;
    if (list_devices != nullptr) {
        list_devices(devices.size(), devices.data(), &count);
    }
    const std::array version{EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5, EGL_NONE};
    for (EGLint i = 0; i < count; ++i) {
        EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[i], nullptr);
        if (eglInitialize(display, nullptr, nullptr) && eglBindAPI(EGL_OPENGL_API)) {
            EGLContext context =
                eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version.data());
            if (context != EGL_NO_CONTEXT &&
                eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context)) {
                return;
            }
        }
    }
    throw std::runtime_error("EGL has no device with OpenGL 4.5");
}

/// Runs a fragment shader over an image of RGBA floats, which it finds at texture unit 0.
class ImageFilter {
public:
    ImageFilter(const std::string& fragment_shader, const std::vector<float>& image, int side)
        : side_(side) {
        GLuint pipeline = 0;
        glCreateProgramPipelines(1, &pipeline);
        glUseProgramStages(pipeline, GL_VERTEX_SHADER_BIT, compile(GL_VERTEX_SHADER, cover_all));
        glUseProgramStages(pipeline, GL_FRAGMENT_SHADER_BIT,
                           compile(GL_FRAGMENT_SHADER, fragment_shader.c_str()));
        glBindProgramPipeline(pipeline);

        GLuint no_vertices = 0;
        glCreateVertexArrays(1, &no_vertices);
        glBindVertexArray(no_vertices);

        const GLuint input = make_texture();
        glTextureSubImage2D(input, 0, 0, 0, side, side, GL_RGBA, GL_FLOAT, image.data());
        glBindTextureUnit(0, input);

        GLuint target = 0;
        glCreateFramebuffers(1, &target);
        glNamedFramebufferTexture(target, GL_COLOR_ATTACHMENT0, make_texture(), 0);
        glBindFramebuffer(GL_FRAMEBUFFER, target);
        glViewport(0, 0, side, side);
    }

    /// Draws a frame and reads it back.
    [[nodiscard]] std::vector<float> draw() const {
        glDrawArrays(GL_TRIANGLES, 0, 3);
        std::vector<float> frame(std::size_t{4} * side_ * side_);
        glReadPixels(0, 0, side_, side_, GL_RGBA, GL_FLOAT, frame.data());
        if (const GLenum error = glGetError(); error != GL_NO_ERROR) {
            throw std::runtime_error("OpenGL error " + std::to_string(error));
        }
        return frame;
    }

private:
    /// One triangle that covers the frame.
    static constexpr const char* cover_all = R"(#version 450
        out gl_PerVertex { vec4 gl_Position; };
        void main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); })";

    static GLuint compile(GLenum stage, const char* source) {
        const GLuint program = glCreateShaderProgramv(stage, 1, &source);
        GLint linked = GL_FALSE;
        glGetProgramiv(program, GL_LINK_STATUS, &linked);
        if (linked == GL_FALSE) {
            std::array<char, 4096> log{};
            glGetProgramInfoLog(program, log.size(), nullptr, log.data());
            throw std::runtime_error(log.data());
        }
        return program;
    }

    [[nodiscard]] GLuint make_texture() const {
        GLuint texture = 0;
        glCreateTextures(GL_TEXTURE_2D, 1, &texture);
        glTextureStorage2D(texture, 1, GL_RGBA32F, side_, side_);
        return texture;
    }

    int side_;
};
