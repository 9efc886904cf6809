// COPY INTO and read_files.

#include <string>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "sql/syntax/grammar.h"

namespace bayou::sql::grammar {
namespace {

void RefuseCredentials(TokenStream& in) {
  if (in.At("WITH (")) in.Refuse("CREDENTIAL and ENCRYPTION in COPY INTO");
}

// What follows FROM.
void CopySource(TokenStream& in, ast::CopyInto& copy) {
  const bool selects = in.Accept("( SELECT");
  if (selects) {
    copy.items = List(in, NamedExpression);
    in.Expect("FROM");
  }
  copy.source = String(in);
  RefuseCredentials(in);
  if (selects) in.Expect(")");
}

// What follows VALIDATE.
ast::CopyInto::Validation Validation(TokenStream& in) {
  if (in.Accept("ALL") || !in.At(Token::Kind::kNumber)) return {};
  const int64_t rows = in.ExpectInteger();
  in.Expect("ROWS");
  return {rows};
}

}  // namespace

ast::Statement CopyInto(TokenStream& in) {
  ast::CopyInto copy{.table = QualifiedName(in)};
  RefuseCredentials(in);
  copy.by_position = in.Accept("BY POSITION");
  if (!copy.by_position && in.At("(")) copy.columns = ParenthesizedList(in, Identifier);
  in.Expect("FROM");
  CopySource(in, copy);

  in.Expect("FILEFORMAT");
  in.Accept("=");
  copy.format = ToLower(in.At(Token::Kind::kString) ? String(in) : in.ExpectIdentifier());
  if (in.Accept("VALIDATE")) copy.validation = Validation(in);
  if (in.Accept("FILES =")) {
    copy.files = ParenthesizedList(in, String);
  } else if (in.Accept("PATTERN =")) {
    copy.pattern = String(in);
  }
  if (in.Accept("FORMAT_OPTIONS")) copy.format_options = OptionList(in);
  if (in.Accept("COPY_OPTIONS")) copy.copy_options = OptionList(in);
  return {std::move(copy)};
}

ast::Table ReadFiles(TokenStream& in) {
  ast::Table table{.name = {std::string(ast::kReadFiles), String(in)}};
  while (in.Accept(",")) {
    const std::string key = in.ExpectIdentifier();
    in.Expect("=>");
    if (!table.options.emplace(ToLower(key), PropertyValue(in)).second) {
      in.Reject("DUPLICATE_KEY", Format("The option {} is given twice", SpellName(key)));
    }
  }
  in.Expect(")");
  return table;
}

}  // namespace bayou::sql::grammar
