// Does what `tsc -p CONFIG --noEmit` does, but looks for no type errors in the listed files.
// Arguments: typescript.js, a file that lists paths with NULs between, and then those of tsc.
const fs = require("fs");
const path = require("path");
const [library, list, ...args] = process.argv.slice(1);
require("module").enableCompileCache?.();
const ts = require(library);

const borrowed = new Set(fs.readFileSync(list, "utf8").split("\0").map((file) => path.resolve(file)));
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
  const own = program.getSourceFiles().filter((file) => !borrowed.has(path.resolve(file.fileName)));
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
