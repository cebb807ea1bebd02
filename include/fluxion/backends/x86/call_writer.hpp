// Writes the calls between two stages. At one point, many like calls share a vector function, whose arguments and
// results then lie side by side in memory; a few go straight to the C library.
#pragma once

#include "fluxion/backends/calls.hpp"
#include "registers.hpp"

namespace fluxion::FLUXION_DETAIL::x86 {

template <class T> class CallWriter {
  using Group = CallGroup<T>;

 public:
  // Each vector call gets an array for each argument and one for its results. Returns the rows that they take.
  static NodeId reserve_vectors(const Dag<T>& body, std::span<const Stage<T>> stages, std::span<Location> locations) {
    NodeId rows = 0;
    for (const Stage<T>& stage : stages) {
      for (const Group& group : stage.calls) {
        for (std::size_t k = 0; is_vectorized(group) && k <= group.callee->arity; ++k, rows += padded(group)) {
          for (NodeId call = 0; call < group.size(); ++call) {
            const NodeId node = k == group.callee->arity ? group.calls[call] : body.operands(group.calls[call])[k];
            if (!is_leaf(body.nodes[node].opcode) && locations[node].row == no_node) locations[node].row = rows + call;
          }
        }
      }
    }
    return rows;
  }

  CallWriter(Assembler<T>& code, Registers<T>& registers) : code_(&code), registers_(&registers) {}

  void write(std::span<const Group> groups) {
    Assembler<T>& code = *code_;
    std::vector<std::pair<const Group*, std::size_t>> direct;
    for (const Group& group : groups) {
      if (code.scalar && is_vectorized(group)) {
        write_vector_call(group);
      } else if (code.scalar && group.callee->direct != nullptr) {
        for (std::size_t k = 0; k < group.size(); ++k) direct.emplace_back(&group, k);
      } else {
        code.mov(code.rdi, std::bit_cast<std::uintptr_t>(&group));
        code.mov(code.rsi, code.rbx);
        call(code.scalar ? &Group::at_point : &Group::on_lanes);
      }
    }
    // That puts a cosine right before the sine of the same angle.
    const auto key = [](const auto& entry) {
      const Location x = entry.first->argument(entry.second, 0);
      return std::tuple(x.base, x.row, std::string_view(entry.first->callee->name));
    };
    std::ranges::sort(direct, {}, key);
    for (std::size_t k = 0; k < direct.size(); ++k) {
      const auto [group, index] = direct[k];
      const auto [base, row, name] = key(direct[k]);
      code.load(code.vector(0), at({base, row}));
      if (name == "cos" && k + 1 < direct.size() &&
          key(direct[k + 1]) == std::tuple(base, row, std::string_view("sin"))) {
        ++k;
        pass({direct[k].first->result(direct[k].second), group->result(index)}, {code.rdi, code.rsi});
        call(&sine_and_cosine);
        continue;
      }
      if (group->callee->arity == 2) code.load(code.vector(1), at(group->argument(index, 1)));
      call(group->callee->direct);
      code.store(at(group->result(index)), code.vector(0));
    }
  }

 private:
  // A vector function has to wait until its arguments have reached the cache.
  static bool is_vectorized(const Group& group) { return group.vector.apply != nullptr && group.size() >= 4; }
  static NodeId padded(const Group& group) {
    constexpr std::size_t lanes = 64 / sizeof(T);
    return static_cast<NodeId>((group.size() + lanes - 1) / lanes * lanes);
  }

  static void sine_and_cosine(T x, T* sine, T* cosine) {
    const auto both = rules::sine_and_cosine(x);
    *sine = both.value;
    *cosine = both.slope;
  }

  Xbyak::Address at(Location location) { return code_->ptr[registers_->address(location)]; }

  template <class Function> void call(Function* function) {
    code_->mov(code_->rax, std::bit_cast<std::uintptr_t>(function));
    code_->call(code_->rax);
    registers_->forget_bases();
  }

  // Puts the addresses of rows of memory in registers.
  void pass(std::initializer_list<Location> rows, std::initializer_list<Xbyak::Reg64> to) {
    code_->mov(code_->rax, code_->ptr[code_->rbx + Location::memory * sizeof(T*)]);
    for (std::size_t k = 0; k < rows.size(); ++k)
      code_->lea(to.begin()[k], code_->ptr[code_->rax + rows.begin()[k].row * sizeof(T)]);
  }

  // An argument that lies elsewhere is copied. The spare lanes repeat the last call.
  void write_vector_call(const Group& group) {
    Assembler<T>& code = *code_;
    const NodeId arity = group.callee->arity;
    const auto array = [&](NodeId k, NodeId lane = 0) {
      return Location{Location::memory, group.result(0).row - (arity - k) * padded(group) + lane};
    };
    for (NodeId k = 0; k < arity; ++k) {
      for (NodeId lane = 0; lane < padded(group); ++lane) {
        const Location from = group.argument(std::min<std::size_t>(lane, group.size() - 1), k);
        if (from.base == Location::memory && from.row == array(k, lane).row) continue;
        code.load(code.vector(0), at(from));
        code.store(at(array(k, lane)), code.vector(0));
      }
    }
    code.mov(code.rdi, std::bit_cast<std::uintptr_t>(&group.vector));
    pass({array(0), array(arity - 1), array(arity)}, {code.rsi, code.rdx, code.rcx});
    code.mov(code.r8, group.size());
    call(group.vector.apply);
  }

  Assembler<T>* code_;
  Registers<T>* registers_;
};

}  // namespace fluxion::FLUXION_DETAIL::x86
