// What comes before the lines that Claim.java writes. The header of every bound library belongs here.
#include <cublasLt.h>
#include <cuda.h>
#include <cudnn_graph.h>
#include <cupti_activity.h>
#include <cupti_version.h>
#include <nccl.h>
#include <nvrtc.h>

#include <cstddef>
#include <type_traits>
#include <utility>

// Defines the function, which is refused if it has C++ linkage or a body in the header: neither has this symbol.
extern "C" void elsewhere() {}
#define EXPORTED(function) extern "C" decltype(function) function __attribute__((alias("elsewhere")))

#define SPELLING(name) #name
#define EXPANSION(name) SPELLING(name)

constexpr bool same(const char* a, const char* b) { return *a == *b && (*a == 0 || same(a + 1, b + 1)); }

// The letters of NativeFunction. Floats and other structs have none, since Library cannot pass them.
template <typename T>
constexpr char letter() {
    if constexpr (std::is_void_v<T>) {
        return 'v';
    } else if constexpr (std::is_pointer_v<T>) {
        return 'p';
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
        return sizeof(T) == 4 ? 'i' : sizeof(T) == 8 ? 'l' : '?';
    } else if constexpr (std::is_class_v<T>) {
        return sizeof(T) == 128 ? 'u' : '?';
    } else {
        return '?';
    }
}

template <char...>
struct Letters {};

template <typename Result, typename... Parameters>
Letters<letter<Result>(), letter<Parameters>()...> letters_of(Result (*)(Parameters...));
