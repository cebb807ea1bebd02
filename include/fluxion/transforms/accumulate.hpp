// The chain rule across terms, worked out once as a list of products. A Jacobian is accumulated forward or backward,
// whichever takes fewer products, and a Hessian by the edge pushing of Gower and Mello. Where terms read only inputs,
// all that is left of either is to add up the terms' own derivatives.
#pragma once

#include "terms.hpp"

namespace fluxion::FLUXION_DETAIL {

struct Accumulation {
  struct Product {
    Slot sum, a, b;  // The first is increased by the product of the others.
  };
  struct Entry {
    NodeId row, column;
    Slot slot;
  };

  std::vector<Product> products;
  Slot first = 0, end = 0;  // Of the sums, which start at zero.
  std::vector<Entry> entries;
};

// A list for each key, to which items are added in any order.
template <class Item> class Buckets {
 public:
  explicit Buckets(std::size_t keys) : last_(keys, no_node) {}

  void add(NodeId key, const Item& item) {
    links_.push_back({item, std::exchange(last_[key], checked_slot(links_.size()))});
  }
  [[nodiscard]] std::size_t size() const { return links_.size(); }

  // `visit` may add to other lists.
  template <class Visit> void each(NodeId key, const Visit& visit) const {
    for (NodeId k = last_[key]; k != no_node; k = links_[k].previous) visit(Item(links_[k].item));
  }

 private:
  struct Link {
    Item item;
    NodeId previous;
  };

  std::vector<NodeId> last_;
  std::vector<Link> links_;
};

template <class T> class Accumulator {
 public:
  explicit Accumulator(const TermGraph<T>& terms)
      : terms_(&terms), position_(std::max<std::size_t>(terms.values_end, terms.outputs.size()), no_node) {}

  Accumulation jacobian() {
    const Buckets<Derivative> to_operands = edges(false);
    const Buckets<Derivative> to_readers = edges(true);
    const std::vector<Slot> inputs = first_nodes(terms_->inputs);
    // Either way can be quadratic where the other is linear, so they take turns with a growing budget.
    for (std::size_t budget = 4 * to_operands.size() + 64;; budget *= 4) {
      if (propagate(to_operands, inputs, terms_->outputs, true, budget) ||
          propagate(to_readers, terms_->outputs, inputs, false, budget))
        return std::move(result_);
    }
  }

  // The lower triangle. A term's curvatures are those of the sum of its outputs, each times its adjoint.
  Accumulation hessian() {
    const TermGraph<T>& terms = *terms_;
    start(terms.curvatures_end);
    const Buckets<Derivative> to_operands = edges(false);
    Buckets<Share> pending(terms.values_end);  // Each is kept with the later value of its pair.
    const auto add = [&](Slot s, Slot t, Slot a, Slot b) { pending.add(std::max(s, t), {std::min(s, t), a, b}); };
    // An entry and its mirror image meet on the diagonal.
    const auto add_both = [&](Slot s, Slot t, Slot a, Slot b) {
      for (int k = s == t ? 2 : 1; k > 0; --k) add(s, t, a, b);
    };
    each_term([&](const TermGroup& group, const TermKind<T>& kind, std::size_t t) {
      const auto& pairs = kind.pattern.curvatures;
      for (std::size_t e = 0; e < pairs.size(); ++e)
        add(terms.operand(group, t, pairs[e].first), terms.operand(group, t, pairs[e].second),
            group.curvatures + group.offset(t, e, pairs.size()), terms.one);
    });
    std::vector<Derivative> row;
    std::vector<Derivative> slopes;
    for (Slot s = terms.values_end; s-- > 0;) {
      row.clear();
      pending.each(s, [&](const Share& share) { collect(share); });
      merge_into(row);
      slopes.clear();
      if (!row.empty()) to_operands.each(s, [&](const Derivative& slope) { slopes.push_back(slope); });
      for (const auto& [t, curvature] : row) {
        if (s < terms.inputs) result_.entries.push_back({s, t, curvature});
        for (std::size_t e = 0; e < slopes.size(); ++e) {
          const auto [operand, slope] = slopes[e];
          if (t != s) {
            add_both(operand, t, curvature, slope);
            continue;
          }
          const Slot scaled = product(curvature, slope);
          add(operand, operand, scaled, slope);
          for (std::size_t k = 0; k < e; ++k) add_both(operand, slopes[k].key, scaled, slopes[k].slot);
        }
      }
    }
    return std::move(result_);
  }

 private:
  struct Derivative {
    NodeId key;
    Slot slot;
  };
  // The product of two slots, which is a part of a derivative.
  struct Share {
    NodeId key;
    Slot a, b;
  };

  template <class Visit> void each_term(const Visit& visit) const {
    for (const TermGroup& group : terms_->groups) {
      for (std::size_t t = 0; !group.is_sum() && t < group.count; ++t) visit(group, terms_->kinds[group.kind], t);
    }
  }

  // For each value, its slopes in its operands; or if `reversed`, those of its readers in it.
  [[nodiscard]] Buckets<Derivative> edges(bool reversed) const {
    const TermGraph<T>& terms = *terms_;
    Buckets<Derivative> all(terms.values_end);
    const auto add = [&](Slot value, Slot operand, Slot slope) {
      if (terms.active[value] && terms.active[operand])
        all.add(reversed ? operand : value, {reversed ? value : operand, slope});
    };
    each_term([&](const TermGroup& group, const TermKind<T>& kind, std::size_t t) {
      const auto& pairs = kind.pattern.slopes;
      for (std::size_t e = 0; e < pairs.size(); ++e)
        add(group.outputs + group.offset(t, pairs[e].first, kind.f.outputs.size()),
            terms.operand(group, t, pairs[e].second), group.slopes + group.offset(t, e, pairs.size()));
    });
    for (const TermGroup& sum : terms.groups) {
      for (NodeId k = 0; sum.is_sum() && k < sum.count; ++k)
        add(sum.outputs, terms.operands[sum.operands + k],
            terms.start[sum.slopes + k] == 1 ? terms.one : sum.slopes + k);
    }
    return all;
  }

  // Gives each value a sparse vector of derivatives, with a key for each seed. Returns false if that is over budget.
  bool propagate(const Buckets<Derivative>& edges, std::span<const Slot> seeds, std::span<const Slot> ends,
                 bool forward, std::size_t budget) {
    const Slot count = terms_->values_end;
    start(terms_->slopes_end);
    Buckets<NodeId> seeded(count);
    for (NodeId k = 0; k < seeds.size(); ++k) seeded.add(seeds[k], k);
    std::vector<Derivative> all;
    std::vector<std::size_t> starts(count + std::size_t{1});
    const auto vector_of = [&](Slot s) {
      const std::size_t step = forward ? s : count - 1 - s;
      return std::span(all).subspan(starts[step], starts[step + 1] - starts[step]);
    };
    std::size_t work = 0;
    for (Slot step = 0; step < count && work <= budget; ++step) {
      const Slot s = forward ? step : count - 1 - step;
      seeded.each(s, [&](NodeId k) { collect({k, terms_->one, terms_->one}); });
      edges.each(s, [&](const Derivative& edge) {
        work += vector_of(edge.key).size();
        if (work > budget) return;
        for (const auto& [key, slot] : vector_of(edge.key)) collect({key, slot, edge.slot});
      });
      merge_into(all);
      starts[step + 1] = all.size();
    }
    for (NodeId k = 0; work <= budget && k < ends.size(); ++k) {
      for (const auto& [key, slot] : vector_of(ends[k]))
        result_.entries.push_back({forward ? k : key, forward ? key : k, slot});
    }
    return work <= budget;
  }

  void start(Slot first) { result_ = {{}, first, first, {}}; }

  Slot new_sum(Slot a, Slot b) {
    result_.products.push_back({result_.end, a, b});
    result_.end = checked_slot(result_.end + std::size_t{1});
    return result_.end - 1;
  }

  Slot product(Slot a, Slot b) {
    if (a == terms_->one) return b;
    return b == terms_->one ? a : new_sum(a, b);
  }

  // A key's first share waits, since it may need no product. Once it has a sum, its `b` is no slot.
  void collect(const Share& share) {
    if (position_[share.key] == no_node) {
      position_[share.key] = static_cast<NodeId>(collected_.size());
      return collected_.push_back(share);
    }
    Share& first = collected_[position_[share.key]];
    if (first.b != no_node) first = {first.key, new_sum(first.a, first.b), no_node};
    result_.products.push_back({first.a, share.a, share.b});
  }

  void merge_into(std::vector<Derivative>& derivatives) {
    for (const auto& [key, a, b] : collected_) {
      derivatives.push_back({key, b == no_node ? a : product(a, b)});
      position_[key] = no_node;
    }
    collected_.clear();
  }

  const TermGraph<T>* terms_;
  Accumulation result_;
  std::vector<Share> collected_;
  std::vector<NodeId> position_;  // For each key, its place among those collected.
};

}  // namespace fluxion::FLUXION_DETAIL
