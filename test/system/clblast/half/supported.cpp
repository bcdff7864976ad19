// CLBlast's testers skip half on a device without cl_khr_fp16, which kgen does not need. This replaces their question.
namespace clblast {

class Device;

template <class T>
bool PrecisionSupported(const Device& device);

template <>
bool PrecisionSupported<unsigned short>(const Device& /*device*/) {
  return true;
}

}  // namespace clblast
