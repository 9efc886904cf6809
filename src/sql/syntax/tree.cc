#include "sql/syntax/tree.h"

#include "base/text.h"

namespace bayou::sql::ast {
namespace {

class ChildVisitor {
 public:
  explicit ChildVisitor(const std::function<void(const Expression&)>& visit) : visit_(visit) {}

  void operator()(const Literal&) const {}
  void operator()(const Interval&) const {}
  void operator()(const Reference&) const {}
  void operator()(const Star&) const {}
  void operator()(const Parameter& node) const { Visit(node.value); }
  void operator()(const Cast& node) const { Visit(node.operand); }
  void operator()(const Subquery& node) const { Visit(node.operands); }
  void operator()(const FieldAccess& node) const { Visit(node.operand); }
  void operator()(const PathAccess& node) const { Visit(node.operand); }
  void operator()(const Lambda& node) const { Visit(node.body); }
  void operator()(const Alias& node) const { Visit(node.operand); }

  void operator()(const Subscript& node) const {
    Visit(node.operand);
    Visit(node.index);
  }

  void operator()(const Case& node) const {
    Visit(node.operand);
    Visit(node.conditions);
    Visit(node.results);
    Visit(node.otherwise);
  }

  void operator()(const Call& node) const {
    Visit(node.arguments);
    if (node.clauses) {
      Visit(node.clauses->within_group);
      Visit(node.clauses->filter);
      if (node.clauses->over) {
        (*this)(*node.clauses->over);
      }
    }
  }

  void operator()(const Window& window) const {
    Visit(window.partition_by);
    Visit(window.order_by);
    if (window.frame) {
      Visit(window.frame->start.offset);
      Visit(window.frame->end.offset);
    }
  }

 private:
  void Visit(const ExpressionPtr& child) const {
    if (child) {
      visit_(*child);
    }
  }

  void Visit(const Expressions& children) const {
    for (const ExpressionPtr& child : children) {
      visit_(*child);
    }
  }

  void Visit(const std::vector<SortKey>& keys) const {
    for (const SortKey& key : keys) {
      visit_(*key.expression);
    }
  }

  const std::function<void(const Expression&)>& visit_;
};

void AddConjuncts(const ExpressionPtr& condition, Expressions& conjuncts) {
  const auto* call = std::get_if<Call>(&condition->node);
  if (call == nullptr || call->function != "and") {
    conjuncts.push_back(condition);
    return;
  }
  for (const ExpressionPtr& operand : call->arguments) {
    AddConjuncts(operand, conjuncts);
  }
}

}  // namespace

void ForEachChild(const Expression& expression,
                  const std::function<void(const Expression&)>& visit) {
  std::visit(ChildVisitor(visit), expression.node);
}

void ForEachChild(const Window& window, const std::function<void(const Expression&)>& visit) {
  const ChildVisitor visitor(visit);
  visitor(window);
}

Expressions Conjuncts(const ExpressionPtr& condition) {
  Expressions conjuncts;
  AddConjuncts(condition, conjuncts);
  return conjuncts;
}

bool IsDefault(const Expression& expression) {
  const auto* reference = std::get_if<Reference>(&expression.node);
  return reference != nullptr && !reference->quoted && reference->name.size() == 1 &&
         SameName(reference->name[0], "default");
}

}  // namespace bayou::sql::ast
