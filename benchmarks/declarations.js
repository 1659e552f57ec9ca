// The judge of whole_files.py for TypeScript. For each line of JSON that holds a file's text, it prints one that holds
// the file's declarations: by qualified name, their syntax trees without layout or comments.
const ts = require("typescript");

const isFunction = node => node && (ts.isArrowFunction(node) || ts.isFunctionExpression(node));

function isDeclaration(node) {
  if (ts.isVariableDeclaration(node)) return ts.isSourceFile(node.parent.parent.parent) || isFunction(node.initializer);
  if (ts.isPropertyAssignment(node)) return isFunction(node.initializer);
  return ts.isFunctionDeclaration(node) || ts.isClassDeclaration(node) || ts.isInterfaceDeclaration(node)
    || ts.isTypeAliasDeclaration(node) || ts.isEnumDeclaration(node) || ts.isMethodDeclaration(node)
    || ts.isMethodSignature(node) || ts.isPropertyDeclaration(node) || ts.isAccessor(node);
}

function dump(node) {
  if (ts.isParenthesizedExpression(node)) return dump(node.expression);
  const parts = [node.kind, node.text, node.operator];
  ts.forEachChild(node, child => void parts.push(dump(child)));
  return `(${parts.join(" ")})`;
}

function declarations(text) {
  const found = Object.create(null);
  function visit(node, scope) {
    if (node.name && ts.isIdentifier(node.name) && isDeclaration(node)) {
      scope = [...scope, node.name.text];
      const modifiers = ts.isVariableDeclaration(node) ? ts.getCombinedModifierFlags(node) : "";
      found[scope.join(".")] = (found[scope.join(".")] ?? "") + modifiers + dump(node);
    }
    ts.forEachChild(node, child => visit(child, scope));
  }
  visit(ts.createSourceFile("file.ts", text, ts.ScriptTarget.Latest, true), []);
  return found;
}

require("readline").createInterface({ input: process.stdin })
  .on("line", line => console.log(JSON.stringify(declarations(JSON.parse(line)))));
