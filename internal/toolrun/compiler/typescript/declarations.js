// Tells which edits leave all that other files can see of a file as it was.
// Argument: typescript.js. Input: [{name, before, after}]. Output: the names of those files, in JSON.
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
  return JSON.stringify([outputText, lists.map((list) => [...new Set(list.map((entry) => entry.fileName))].sort())]);
}

function keepsDeclarations({ name, before, after }) {
  try {
    const old = outline(name, before);
    return old !== null && old === outline(name, after);
  } catch {
    return false; // TypeScript before 5.5 has no transpileDeclaration
  }
}

const edits = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(edits.filter(keepsDeclarations).map((edit) => edit.name)));
