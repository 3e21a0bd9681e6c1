//! What each command means for a pass that is being taped.
//!
//! A command that is not known to be harmless cuts the pass, so a new extension costs accuracy at
//! worst.

use std::sync::LazyLock;

use crate::gl::Id::*;
use crate::gl::{COMMANDS, Id, Kind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It changes nothing that a draw sees, and is not hooked.
    Harmless,
    /// It sets what each draw's snapshot holds.
    State,
    Egl,
    Draw,
    Dispatch,
    Clear,
    Invalidate,
    Barrier,
    /// It compiles or links, or waits for that.
    Compile,
    /// It copies between images on the GPU.
    Copy,
    WriteBuffer,
    WriteTexture,
    /// It changes a framebuffer's attachments.
    Attach,
    Delete(Kind),
    /// It makes the driver submit its work, and perhaps wait for it.
    Flush,
    /// The layer keeps a record of it, or has a part in its answer.
    Tracked,
    Unknown,
}

pub fn role(id: Id) -> Role {
    static ROLES: LazyLock<Vec<Role>> =
        LazyLock::new(|| COMMANDS.iter().map(|command| role_of(command.twin)).collect());
    ROLES[id as usize]
}

#[rustfmt::skip]
fn role_of(id: Id) -> Role {
    let starts = |starts: &[&str]| starts.iter().any(|start| id.name().starts_with(start));
    match id {
        eglQuerySurface => Role::Harmless,
        glDrawArrays | glDrawArraysInstanced | glDrawArraysInstancedBaseInstanceEXT
        | glDrawArraysIndirect | glDrawElements | glDrawElementsBaseVertex | glDrawElementsIndirect
        | glDrawElementsInstanced | glDrawElementsInstancedBaseVertex
        | glDrawElementsInstancedBaseInstanceEXT | glDrawElementsInstancedBaseVertexBaseInstanceEXT
        | glDrawRangeElements | glDrawRangeElementsBaseVertex | glMultiDrawArraysEXT
        | glMultiDrawElementsEXT | glMultiDrawElementsBaseVertexEXT | glMultiDrawArraysIndirectEXT
        | glMultiDrawElementsIndirectEXT => Role::Draw,
        glDispatchCompute | glDispatchComputeIndirect => Role::Dispatch,
        glClear | glClearBufferfv | glClearBufferiv | glClearBufferuiv | glClearBufferfi => Role::Clear,
        glInvalidateFramebuffer | glDiscardFramebufferEXT => Role::Invalidate,
        glMemoryBarrier | glMemoryBarrierByRegion | glBlendBarrier | glFramebufferFetchBarrierEXT
        | glFramebufferFetchBarrierQCOM => Role::Barrier,
        glBlitFramebuffer | glCopyImageSubData | glCopyTexImage2D | glCopyTexSubImage2D
        | glCopyTexSubImage3D | glGenerateMipmap => Role::Copy,
        glBufferData | glBufferSubData | glBufferStorageEXT | glMapBufferRange | glMapBufferOES
        | glCopyBufferSubData => Role::WriteBuffer,
        glTexImage2D | glTexImage3D | glTexSubImage2D | glTexSubImage3D | glCompressedTexImage2D
        | glCompressedTexImage3D | glCompressedTexSubImage2D | glCompressedTexSubImage3D
        | glTexStorage2D | glTexStorage3D | glTexStorage2DMultisample | glTexStorage3DMultisample
        | glEGLImageTargetTexture2DOES | glEGLImageTargetTexStorageEXT | glTexBuffer
        | glTexBufferRange => Role::WriteTexture,
        glDrawBuffers | glFramebufferRenderbuffer | glFramebufferParameteri => Role::Attach,
        glFlush | glFinish | glFenceSync | glClientWaitSync | glReadPixels | glReadnPixels => Role::Flush,
        glCompileShader | glShaderBinary | glGetShaderiv | glLinkProgram | glProgramBinary
        | glCreateShaderProgramv => Role::Compile,
        glGetError | glGetIntegerv | glGetInteger64v | glGetBooleanv | glGetFloatv | glGetProgramiv
        | glUseProgram | glObjectLabel
        | glLabelObjectEXT | glPushDebugGroup | glPopDebugGroup | glPushGroupMarkerEXT
        | glPopGroupMarkerEXT | glDebugMessageInsert | glInsertEventMarkerEXT | glBeginQuery
        | glBeginTransformFeedback | glEndTransformFeedback | glBeginConditionalRenderNV
        | glEndConditionalRenderNV | glEnable | glDisable | glQueryCounterEXT | glGetQueryObjectuiv
        | glGetQueryObjectivEXT | glGetQueryObjecti64vEXT | glGetQueryObjectui64vEXT => Role::Tracked,
        glActiveTexture | glBindTexture | glBindSampler | glBindImageTexture | glBindBuffer
        | glBindBufferBase | glBindBufferRange | glBindFramebuffer | glBindRenderbuffer
        | glBindVertexArray | glBindVertexBuffer | glBindProgramPipeline | glUseProgramStages
        | glActiveShaderProgram | glBindTransformFeedback | glBlendColor | glColorMask | glColorMaski
        | glClearColor | glClearDepthf | glClearStencil | glCullFace | glFrontFace | glDepthFunc
        | glDepthMask | glDepthRangef | glEnablei | glDisablei | glEnableVertexAttribArray
        | glDisableVertexAttribArray | glVertexBindingDivisor | glLineWidth | glPolygonOffset
        | glSampleCoverage | glSampleMaski | glMinSampleShading | glPatchParameteri | glScissor
        | glViewport | glPixelStorei | glReadBuffer | glEndQuery | glHint | glPrimitiveBoundingBox
        | glStencilFunc | glStencilFuncSeparate | glStencilOp | glStencilOpSeparate | glStencilMask
        | glStencilMaskSeparate => Role::State,
        glShaderSource | glAttachShader | glDetachShader
        | glDeleteShader | glBindAttribLocation | glValidateProgram | glValidateProgramPipeline
        | glProgramParameteri | glTransformFeedbackVaryings | glReleaseShaderCompiler
        | glCheckFramebufferStatus | glUnmapBuffer | glFlushMappedBufferRange | glDeleteSync
        | glWaitSync | glDeleteQueries | glDebugMessageCallback
        | glDebugMessageControl | glObjectPtrLabel | glMaxShaderCompilerThreadsKHR => Role::Harmless,
        _ if starts(&["egl"]) => Role::Egl,
        _ if starts(&["glFramebufferTexture"]) => Role::Attach,
        _ if starts(&["glGet", "glIs", "glGen", "glCreate"]) => Role::Harmless,
        _ if starts(&[
            "glUniform", "glProgramUniform", "glVertexAttrib", "glTexParameter",
            "glSamplerParameter", "glBlendFunc", "glBlendEquation",
        ]) => Role::State,
        _ => Kind::ALL.into_iter().find(|it| it.deletion() == id).map_or(Role::Unknown, Role::Delete),
    }
}
