#include "array.h"

#include <dlpack/dlpack.h>
#include <pybind11/stl.h>

#include <bit>
#include <numeric>

namespace heddle::python {
namespace {

/// `kind` is NumPy's letter, or 'E' for bfloat.
Number number_of(char kind, std::size_t size_bytes, const std::string& name) {
    constexpr std::string_view kinds = "ffiuiuiuiufE";
    for (unsigned i = 0; i < kinds.size(); ++i) {
        if (kinds[i] == (kind == 'b' ? 'u' : kind) && size_of(Number{i}) == size_bytes) return Number{i};
    }
    throw py::type_error(name +
                         " must hold floats, integers or booleans, in this machine's byte order. Convert it, as with "
                         "astype(\"float32\").");
}

void fill_strides(Array& array) {
    array.strides_bytes.resize(array.shape.size());
    std::exclusive_scan(array.shape.rbegin(), array.shape.rend(), array.strides_bytes.rbegin(),
                        std::ptrdiff_t{size_of(array.type)}, std::multiplies());
}

void read_buffer(Array& array, const py::handle& object, const std::string& name) {
    array.owner = py::memoryview(py::reinterpret_borrow<py::object>(object));
    const Py_buffer& buffer = *PyMemoryView_GET_BUFFER(array.owner.ptr());
    std::string_view format = buffer.format;
    format.remove_prefix(format.find_first_of("@=<") == 0 ? 1 : 0);
    const auto is_among = [&](std::string_view codes) {
        return format.size() == 1 && buffer.suboffsets == nullptr && codes.find(format[0]) != std::string_view::npos;
    };
    array.type = number_of(is_among("efd")       ? 'f'
                           : is_among("bhilqn")  ? 'i'
                           : is_among("?BHILQN") ? 'u'
                                                 : '?',
                           static_cast<std::size_t>(buffer.itemsize), name);
    array.is_boolean = is_among("?");
    array.first = static_cast<char*>(buffer.buf);
    array.shape.assign(buffer.shape, buffer.shape + buffer.ndim);
    array.strides_bytes.assign(buffer.strides, buffer.strides + buffer.ndim);
    array.is_read_only = buffer.readonly != 0;
}

void require_gpu(const Engine& engine, const std::string& name) {
    if (engine.info().backend != Backend::cuda)
        throw py::value_error(
            name +
            " is on a GPU, and this engine runs on the CPU. Move it there, or make the engine with backend=\"cuda\".");
}

// The capsule is kept and not consumed, so its own destructor frees the tensor.
void read_dlpack(Array& array, py::object object, const std::string& name, Engine& engine) {
    const int device = py::int_(object.attr("__dlpack_device__")()[py::int_(0)]);
    array.is_on_gpu = device == kDLCUDA || device == kDLCUDAManaged;
    if (!array.is_on_gpu && device != kDLCPU && device != kDLCUDAHost)
        throw py::value_error(name + " is on neither the CPU nor a CUDA device. Move it to one.");
    if (array.is_on_gpu) require_gpu(engine, name);
    // DLPack's first form cannot say that an array is immutable, as JAX's are.
    array.is_read_only = py::str(py::type::of(object).attr("__module__")).cast<std::string>().starts_with("jax");
    if (py::bool_(py::getattr(object, "requires_grad", py::none()))) object = object.attr("detach")();
    array.owner = array.is_on_gpu
                      ? object.attr("__dlpack__")(py::arg("stream") = reinterpret_cast<std::uintptr_t>(engine.stream()))
                      : object.attr("__dlpack__")();
    const auto* managed = static_cast<const DLManagedTensor*>(PyCapsule_GetPointer(array.owner.ptr(), "dltensor"));
    if (managed == nullptr) throw py::error_already_set();
    const DLTensor& tensor = managed->dl_tensor;
    constexpr std::string_view kinds = "iuf?E?b";  // By DLDataTypeCode.
    const bool is_known = tensor.dtype.code < kinds.size() && tensor.dtype.lanes == 1;
    array.type = number_of(is_known ? kinds[tensor.dtype.code] : '?', tensor.dtype.bits / 8U, name);
    array.is_boolean = kinds[tensor.dtype.code] == 'b';
    array.first = static_cast<char*>(tensor.data) + tensor.byte_offset;
    array.shape.assign(tensor.shape, tensor.shape + tensor.ndim);
    fill_strides(array);
    for (std::size_t k = 0; tensor.strides != nullptr && k < array.shape.size(); ++k)
        array.strides_bytes[k] = tensor.strides[k] * size_of(array.type);
}

void read_cuda_interface(Array& array, const py::handle& object, const std::string& name, const Engine& engine) {
    require_gpu(engine, name);
    const py::dict interface = object.attr("__cuda_array_interface__");
    const auto type = interface["typestr"].cast<std::string>();
    const bool is_known = type.size() == 3 && type[0] != '>' && interface.attr("get")("mask").is_none();
    array.type = number_of(is_known ? type[1] : '?', is_known ? static_cast<std::size_t>(type[2] - '0') : 0, name);
    array.is_boolean = type[1] == 'b';
    const auto [address, is_read_only] = interface["data"].cast<std::pair<std::uintptr_t, bool>>();
    array.first = std::bit_cast<char*>(address);
    array.is_read_only = is_read_only;
    array.is_on_gpu = true;
    array.shape = interface["shape"].cast<std::vector<std::ptrdiff_t>>();
    fill_strides(array);
    if (const py::object strides = interface.attr("get")("strides"); !strides.is_none())
        array.strides_bytes = strides.cast<std::vector<std::ptrdiff_t>>();
    array.owner = py::reinterpret_borrow<py::object>(object);
}

void validate(const Array& array, const std::string& name, Engine& engine) {
    double count = 1;
    for (const std::ptrdiff_t size : array.shape) count *= size < 0 ? HUGE_VAL : static_cast<double>(size);
    if (!(count <= 0x7FFFFFFF) || array.strides_bytes.size() != array.shape.size())
        throw py::value_error(name + " has over 2,147,483,647 numbers, or no valid shape. Give a part of it.");
    if (count == 0) return;
    const std::ptrdiff_t size = size_of(array.type);
    std::ptrdiff_t before = 0, after = size;
    bool is_aligned = reinterpret_cast<std::intptr_t>(array.first) % size == 0;
    for (std::size_t k = 0; k < array.shape.size(); ++k) {
        const std::ptrdiff_t reach = (array.shape[k] - 1) * array.strides_bytes[k];
        (reach < 0 ? before : after) += std::abs(reach);
        is_aligned = is_aligned && (reach == 0 || array.strides_bytes[k] % size == 0);
    }
    if (!is_aligned) throw py::value_error(name + " is not aligned to its numbers' size. Give a copy of it.");
    if (array.first == nullptr ||
        (array.is_on_gpu && !engine.can_read(array.first - before, static_cast<std::size_t>(before + after))))
        throw py::value_error(
            name + " has no memory that " + engine.info().device +
            " can read. Move it to that device, or make the engine with the array's, as in device=1.");
}

}  // namespace

Array::Array(const py::handle& object, const std::string& name, Engine& engine, bool may_copy) {
    const bool has_dlpack = py::hasattr(object, "__dlpack__"),
               is_numpy = py::isinstance(object, py::module_::import("numpy").attr("ndarray"));
    if (is_numpy && py::hasattr(object, "mask"))
        throw py::type_error(name +
                             " is a masked array. Give its filled(numpy.nan), or another value for what is masked.");
    if (is_numpy || (!has_dlpack && PyObject_CheckBuffer(object.ptr()) != 0))
        read_buffer(*this, object, name);
    else if (has_dlpack)
        read_dlpack(*this, py::reinterpret_borrow<py::object>(object), name, engine);
    else if (py::hasattr(object, "__cuda_array_interface__"))
        read_cuda_interface(*this, object, name, engine);
    else if (may_copy && (py::isinstance<py::list>(object) || py::isinstance<py::tuple>(object) ||
                          PyNumber_Check(object.ptr()) != 0))
        read_buffer(*this, py::module_::import("numpy").attr("asarray")(object), name);
    else
        throw py::type_error(name + " must be an array, as from NumPy, PyTorch, CuPy, JAX or Numba, and not " +
                             Py_TYPE(object.ptr())->tp_name + '.');
    validate(*this, name, engine);
}

std::size_t Array::count() const {
    return static_cast<std::size_t>(std::reduce(shape.begin(), shape.end(), std::ptrdiff_t{1}, std::multiplies()));
}

bool Array::is_contiguous() const {
    std::ptrdiff_t stride = size_of(type);
    for (std::size_t k = shape.size(); k-- > 0; stride *= shape[k]) {
        if (shape[k] > 1 && strides_bytes[k] != stride) return count() == 0;
    }
    return true;
}

ArrayView Array::view() const {
    ArrayView view{first, {}, {1, 1, 1, 1}, type};
    for (std::size_t k = 0; k < shape.size(); ++k) {
        view.shape[ArrayView::max_rank - shape.size() + k] = static_cast<unsigned>(shape[k]);
        view.strides_bytes[ArrayView::max_rank - shape.size() + k] = strides_bytes[k];
    }
    return view;
}

std::string Array::shape_text() const {
    std::string text;
    for (const std::ptrdiff_t size : shape) text += (text.empty() ? "" : ", ") + std::to_string(size);
    return '(' + text + (shape.size() == 1 ? ",)" : ")");
}

const char* to_string(Number type) {
    constexpr std::array names{"float32", "float64", "int8",  "uint8",  "int16",   "uint16",
                               "int32",   "uint32",  "int64", "uint64", "float16", "bfloat16"};
    return names.at(static_cast<std::size_t>(type));
}

}  // namespace heddle::python
