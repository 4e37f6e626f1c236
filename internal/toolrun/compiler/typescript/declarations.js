// Tells which edits leave all that other files can see of a file as it was.
// Argument: typescript.js. Input: [{name, before, after}]. Output: {name: {declarations, imports}},
// in JSON, with true for what is the same.
require("module").enableCompileCache?.();
const ts = require(process.argv[1]);

// outline returns a file's declarations and the modules that it brings into a program. It returns null if
// the file alone does not tell, as where an export's type is inferred from other code.
function outline(fileName, text) {
  const compilerOptions = { strict: true, target: ts.ScriptTarget.ESNext, jsx: ts.JsxEmit.Preserve };
  const { outputText, diagnostics } = ts.transpileDeclaration(text, { fileName, compilerOptions, reportDiagnostics: true });
  if (diagnostics.length > 0) return null;
  const info = ts.preProcessFile(text, true, true);
  const lists = [info.importedFiles, info.referencedFiles, info.typeReferenceDirectives, info.libReferenceDirectives];
  const imports = lists.map((list) => [...new Set(list.map((entry) => entry.fileName))].sort());
  return { declarations: outputText, imports: JSON.stringify(imports) };
}

function compare({ name, before, after }) {
  if (!ts.transpileDeclaration) return {}; // TypeScript before 5.5
  const old = outline(name, before);
  const now = old && outline(name, after);
  return now ? { declarations: old.declarations === now.declarations, imports: old.imports === now.imports } : {};
}

const edits = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(Object.fromEntries(edits.map((edit) => [edit.name, compare(edit)]))));
