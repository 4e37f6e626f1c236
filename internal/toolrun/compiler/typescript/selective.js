// Does what `tsc -p CONFIG --noEmit` does, but looks for type errors in some files only.
// Arguments: typescript.js, "only" or "except", a file that lists paths with NULs between, and then those of tsc.
const fs = require("fs");
const path = require("path");
const [library, mode, list, ...args] = process.argv.slice(1);
require("module").enableCompileCache?.();
const ts = require(library);

const listed = new Set(fs.readFileSync(list, "utf8").split("\0").map((file) => path.resolve(file)));
const { options } = ts.parseCommandLine(args);

function finish(diagnostics) {
  const host = { getCanonicalFileName: (name) => name, getCurrentDirectory: () => process.cwd(), getNewLine: () => "\n" };
  process.stdout.write(ts.formatDiagnostics(ts.sortAndDeduplicateDiagnostics(diagnostics), host));
  process.exitCode = diagnostics.length > 0 ? 2 : 0;
}

// As in tsc, each stage runs only if those before it found nothing.
function check(config) {
  const host = ts.createCompilerHost(config.options);
  host.jsDocParsingMode = ts.JSDocParsingMode?.ParseForTypeErrors;
  const program = ts.createProgram({ rootNames: config.fileNames, options: config.options, host });
  if (options.listFiles) console.log(program.getSourceFiles().map((file) => path.resolve(file.fileName)).join("\n"));
  const own = program.getSourceFiles().filter((file) => listed.has(path.resolve(file.fileName)) === (mode === "only"));
  // A file that the program knows under another name, as through a symlink, would go unchecked.
  if (mode === "only" && own.length < listed.size) throw new Error("a listed file is not in the program");
  const declares = config.options.declaration || config.options.composite;
  const stages = [
    () => program.getSyntacticDiagnostics(),
    () => [...program.getOptionsDiagnostics(), ...program.getGlobalDiagnostics()],
    () => [...own.flatMap((file) => program.getSemanticDiagnostics(file)), ...program.getGlobalDiagnostics()],
    () => (declares ? own.flatMap((file) => program.getDeclarationDiagnostics(file)) : []),
  ];
  let found = [];
  for (const stage of stages) {
    found = stage();
    if (found.length > 0) break;
  }
  return [...ts.getConfigFileParsingDiagnostics(config), ...found];
}

const config = ts.getParsedCommandLineOfConfigFile(path.resolve(options.project), options, {
  ...ts.sys,
  onUnRecoverableConfigFileDiagnostic: (diagnostic) => finish([diagnostic]),
});
if (config) finish(check(config));
