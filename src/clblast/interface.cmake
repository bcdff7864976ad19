# CLBlast's interface, once for all precisions and for both of its languages. describe.cmake says how to read it.

enumeration(Layout RowMajor=101 ColMajor=102)
enumeration(Transpose No=111 Yes=112 Conjugate=113)
enumeration(Triangle Upper=121 Lower=122)
enumeration(Diagonal NonUnit=131 Unit=132)
enumeration(Side Left=141 Right=142)
enumeration(KernelMode CrossCorrelation=151 Convolution=152)
enumeration(Precision Half=16 Single=32 Double=64 ComplexSingle=3232 ComplexDouble=6464 Any=-1)
# Codes above -1000 are OpenCL's own.
enumeration(StatusCode
  Success=0 OpenCLCompilerNotAvailable=-3 TempBufferAllocFailure=-4 OpenCLOutOfResources=-5 OpenCLOutOfHostMemory=-6
  OpenCLBuildProgramFailure=-11 InvalidValue=-30 InvalidCommandQueue=-36 InvalidMemObject=-38 InvalidBinary=-42
  InvalidBuildOptions=-43 InvalidProgram=-44 InvalidProgramExecutable=-45 InvalidKernelName=-46
  InvalidKernelDefinition=-47 InvalidKernel=-48 InvalidArgIndex=-49 InvalidArgValue=-50 InvalidArgSize=-51
  InvalidKernelArgs=-52 InvalidLocalNumDimensions=-53 InvalidLocalThreadsTotal=-54 InvalidLocalThreadsDim=-55
  InvalidGlobalOffset=-56 InvalidEventWaitList=-57 InvalidEvent=-58 InvalidOperation=-59 InvalidBufferSize=-61
  InvalidGlobalWorkSize=-63
  NotImplemented=-1024 InvalidMatrixA=-1022 InvalidMatrixB=-1021 InvalidMatrixC=-1020 InvalidVectorX=-1019
  InvalidVectorY=-1018 InvalidDimension=-1017 InvalidLeadDimA=-1016 InvalidLeadDimB=-1015 InvalidLeadDimC=-1014
  InvalidIncrementX=-1013 InvalidIncrementY=-1012 InsufficientMemoryA=-1011 InsufficientMemoryB=-1010
  InsufficientMemoryC=-1009 InsufficientMemoryX=-1008 InsufficientMemoryY=-1007
  InsufficientMemoryTemp=-2050 InvalidBatchCount=-2049 InvalidOverrideKernel=-2048 MissingOverrideParameter=-2047
  InvalidLocalMemUsage=-2046 NoHalfPrecision=-2045 NoDoublePrecision=-2044 InvalidVectorScalar=-2043
  InsufficientMemoryScalar=-2042 DatabaseError=-2041 UnknownError=-2040 UnexpectedError=-2039)

# Precisions, as the prefixes of the C names.
set(all "S D C Z H")
set(real "S D H")
set(complex "C Z")
set(solves "S D C Z")
set(norms "S D Sc Dz H")
set(indices "iS iD iC iZ iH")

set(x vector:x:n)
set(y vector:y:n)
set(xy ${x} ${y})
set(a matrix:a)
set(b matrix:b)
set(c matrix:c)
set(ap start:ap)
set(alpha scalar:alpha)
set(beta scalar:beta)
set(op op:a_transpose)
set(symmetric layout triangle)
set(triangular layout triangle ${op} diagonal)
set(product layout ${op} op:b_transpose m n k)
set(general_x_beta_y "vector:x:a_transpose == Transpose::kNo ? n : m" ${beta}
                     "vector:y:a_transpose == Transpose::kNo ? m : n")

routine(Rotg "S D" start:sa start:sb start:sc start:ss)
routine(Rotmg "S D" start:sd1 start:sd2 start:sx1 start:sy1 start:sparam)
routine(Rot "S D" n ${xy} scalar:cos scalar:sin)
routine(Rotm "S D" n ${xy} start:sparam)
routine(Swap ${all} n ${xy})
routine(Scal ${all} n ${alpha} ${x})
routine(Copy ${all} n ${xy})
routine(Axpy ${all} n ${alpha} ${xy})
routine(Dot ${real} n result:dot ${xy})
routine(Dotu ${complex} n result:dot ${xy})
routine(Dotc ${complex} n result:dot ${xy})
routine(Nrm2 ${norms} n norm:nrm2 ${x})
routine(Asum ${norms} n norm:asum ${x})
routine(Sum ${norms} n result:sum ${x})
routine(Amax ${indices} n result:imax ${x})
routine(Amin ${indices} n result:imin ${x})
routine(Max ${indices} n result:imax ${x})
routine(Min ${indices} n result:imin ${x})

routine(Gemv ${all} layout ${op} m n ${alpha} ${a} ${general_x_beta_y})
routine(Gbmv ${all} layout ${op} m n kl ku ${alpha} ${a} ${general_x_beta_y})
routine(Hemv ${complex} ${symmetric} n ${alpha} ${a} ${x} ${beta} ${y})
routine(Hbmv ${complex} ${symmetric} n k ${alpha} ${a} ${x} ${beta} ${y})
routine(Hpmv ${complex} ${symmetric} n ${alpha} ${ap} ${x} ${beta} ${y})
routine(Symv ${real} ${symmetric} n ${alpha} ${a} ${x} ${beta} ${y})
routine(Sbmv ${real} ${symmetric} n k ${alpha} ${a} ${x} ${beta} ${y})
routine(Spmv ${real} ${symmetric} n ${alpha} ${ap} ${x} ${beta} ${y})
routine(Trmv ${all} ${triangular} n ${a} ${x})
routine(Tbmv ${all} ${triangular} n k ${a} ${x})
routine(Tpmv ${all} ${triangular} n ${ap} ${x})
routine(Trsv ${solves} ${triangular} n ${a} ${x})
routine(Tbsv ${solves} ${triangular} n k ${a} ${x})
routine(Tpsv ${solves} ${triangular} n ${ap} ${x})
routine(Ger ${real} layout m n ${alpha} vector:x:m ${y} ${a})
routine(Geru ${complex} layout m n ${alpha} vector:x:m ${y} ${a})
routine(Gerc ${complex} layout m n ${alpha} vector:x:m ${y} ${a})
routine(Her ${complex} ${symmetric} n real:alpha ${x} ${a})
routine(Hpr ${complex} ${symmetric} n real:alpha ${x} ${ap})
routine(Her2 ${complex} ${symmetric} n ${alpha} ${xy} ${a})
routine(Hpr2 ${complex} ${symmetric} n ${alpha} ${xy} ${ap})
routine(Syr ${real} ${symmetric} n ${alpha} ${x} ${a})
routine(Spr ${real} ${symmetric} n ${alpha} ${x} ${ap})
routine(Syr2 ${real} ${symmetric} n ${alpha} ${xy} ${a})
routine(Spr2 ${real} ${symmetric} n ${alpha} ${xy} ${ap})

routine(Gemm ${all} ${product} ${alpha} ${a} ${b} ${beta} ${c} WITH_TEMP_BUFFER)
routine(Symm ${all} layout side triangle m n ${alpha} ${a} ${b} ${beta} ${c})
routine(Hemm ${complex} layout side triangle m n ${alpha} ${a} ${b} ${beta} ${c})
routine(Syrk ${all} ${symmetric} ${op} n k ${alpha} ${a} ${beta} ${c})
routine(Herk ${complex} ${symmetric} adjoint:a_transpose n k real:alpha ${a} real:beta ${c})
routine(Syr2k ${all} ${symmetric} op:ab_transpose n k ${alpha} ${a} ${b} ${beta} ${c})
routine(Her2k ${complex} ${symmetric} adjoint:ab_transpose n k ${alpha} ${a} ${b} real:beta ${c})
routine(Trmm ${all} layout side triangle ${op} diagonal m n ${alpha} ${a} ${b})
routine(Trsm ${solves} layout side triangle ${op} diagonal m n ${alpha} ${a} ${b})

routine(Had ${all} n ${alpha} ${xy} ${beta} vector:z:n)
routine(Omatcopy ${all} layout ${op} m n ${alpha} ${a} ${b})
routine(Im2col ${all} convolution start:im start:col)
routine(Col2im ${all} convolution start:col start:im)
routine(Convgemm ${real} convolution num_kernels batch_count start:im start:kernel start:result)
routine(AxpyBatched ${all} n scalars:alphas vectors:x vectors:y batch_count)
routine(GemmBatched ${all} ${product} scalars:alphas matrices:a matrices:b scalars:betas matrices:c batch_count)
routine(GemmStridedBatched ${all} ${product} ${alpha} strided:a strided:b ${beta} strided:c batch_count)

temp_buffer_size(${all} ${product} a_offset a_ld b_offset b_ld c_offset c_ld)

# A tuner's name, its sizes, and the kernels whose parameters it gives.
tuner(Xaxpy "n" Xaxpy)
tuner(Xdot "n" Xdot)
tuner(Xgemv "m n" Xgemv XgemvFast XgemvFastRot)
tuner(Xger "m n" Xger)
tuner(Xgemm "m n k" Xgemm)
tuner(XgemmDirect "m n k" XgemmDirect)
tuner(Copy "m n" Copy)
tuner(Pad "m n" Pad)
tuner(Transpose "m n" Transpose)
tuner(Padtranspose "m n" Padtranspose)
tuner(Invert "m n k" Invert)
