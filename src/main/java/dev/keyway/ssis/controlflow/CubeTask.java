package dev.keyway.ssis.controlflow;

import static dev.keyway.data.KeywayException.quote;

import dev.keyway.ssis.controlflow.ConvertedTask.Action;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import dev.keyway.ssis.project.ConnectionManager;
import dev.keyway.ssis.project.Passwords;
import dev.keyway.ssis.project.SsisPackage;
import dev.keyway.ssis.project.TaskScope;
import java.util.List;
import java.util.Optional;

/**
 * Converts the tasks that send XMLA to Analysis Services, such as the processing of a cube. The
 * XMLA goes into a file, which a {@code command} sends with Microsoft's PowerShell module.
 */
record CubeTask(TaskScope scope) {
  private static final String SCRIPT =
      """
      # Sends an XMLA file to Analysis Services. It needs: Install-Module SqlServer
      param([Parameter(Mandatory)] [string] $Server, [Parameter(Mandatory)] [string] $Xmla)
      $ErrorActionPreference = 'Stop'
      $answer = Invoke-ASCmd -Server $Server -InputFile (Resolve-Path -LiteralPath $Xmla).Path
      # The server reports a command that failed in its answer.
      if ("$answer" -match '<(\\w+:)?(Exception|Error|Fault)[\\s/>]') {
        [Console]::Error.WriteLine("$answer")
        exit 1
      }
      """;

  Action convert() {
    Xml data = scope.task().data();
    String xmla = data.either("ProcessingCommands", "Source").strip();
    // A tabular model's commands are JSON, which the same cmdlet takes.
    if (!xmla.matches("(?s)(<|\\{\\s*\").*")) {
      throw new Unsupported("it holds no XMLA of its own");
    }
    SsisPackage owner = scope.owner();
    ConnectionManager cubes = owner.manager(data.get("ConnectionName"));
    if (scope.inLoop() && !cubes.expressions().isEmpty()) {
      throw new Unsupported(
          "the connection " + quote(cubes.name()) + " may change in each pass of its loop");
    }
    Optional<String> stored =
        Optional.ofNullable(cubes.settings().get("Data Source"))
            .filter(unused -> cubes.expressions().isEmpty());
    String server = scope.parameter(cubes, "analysis server", DataType.TEXT, stored);
    String name = owner.parameters().newName(scope.task().get("ObjectName"));
    scope
        .remarks()
        .note(
            "Analysis Services is reached by pwsh with the module SqlServer, as the current user.");
    List<Object> command =
        List.of(
            "pwsh",
            "-NoProfile",
            "-NonInteractive",
            "-File",
            owner.addFile("scripts/send-xmla.ps1", SCRIPT),
            "${" + server + "}",
            owner.addFile("scripts/" + name + ".xmla", Passwords.refuseIn(xmla) + "\n"));
    return Action.of(scope.remarks(), "command", command).with("timeout", "365d");
  }
}
