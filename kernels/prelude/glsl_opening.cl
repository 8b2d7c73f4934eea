#if defined(GL_ES) || __VERSION__ < 430
#error "These accessors need desktop GLSL 4.30 or later: put #version before them"
#endif
#extension GL_ARB_gpu_shader_int64 : require
