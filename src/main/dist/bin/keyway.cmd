@echo off
rem Starts Keyway from the folder that it is installed in. KEYWAY_JAVA_OPTS reaches the JVM.
setlocal DisableDelayedExpansion

for %%F in ("%~dp0..") do set "home=%%~fF"

set "java="
for %%F in (java.exe) do set "java=%%~$PATH:F"
if defined JAVA_HOME set "java=%JAVA_HOME:"=%\bin\java.exe"
if not exist "%java%" (
  echo keyway: cannot find Java; install version 17 or later, or set JAVA_HOME 1>&2
  exit /b 2
)

set "drivers=%home%\drivers"
if defined KEYWAY_DRIVERS set "drivers=%KEYWAY_DRIVERS%"
set "command=%~1"
set "runner=direct"
set "libraries=%home%\lib\*"

rem Beam inspects every runner on the class path when it starts, so Flink is there only when needed.
rem A batch file sees --runner=flink as two arguments.
:scan
set "argument=%~1"
if not defined argument goto archive
set "argument=%argument:"=%"
if "%argument%"=="flink" goto flink
if "%argument:~0,14%"=="--flink-master" goto flink
shift
goto scan

:flink
set "runner=flink"
set "libraries=%home%\lib\*;%home%\lib\flink\*"

rem A class-data archive halves the start-up. KEYWAY_CACHE=none skips it. It fits one Java and one
rem installation, so its name holds the installation's path, and the size and date of both.
:archive
set "sharing="
set "cache=%LOCALAPPDATA%\keyway"
if not defined LOCALAPPDATA set "cache=none"
if defined KEYWAY_CACHE set "cache=%KEYWAY_CACHE%"
if "%cache%"=="none" goto start
for %%F in ("%java%") do set "identity=%%~zF%%~tF"
for %%F in ("%home%\keyway-job.jar") do set "identity=%home%-%identity%-%%~zF%%~tF"
set "identity=%identity:\=-%"
set "identity=%identity:/=%"
set "identity=%identity::=%"
set "archive=%cache%\%runner%-%identity%.jsa"
if exist "%archive%" goto share
if not "%command%"=="run" if not "%command%"=="preview" goto start
if not exist "%cache%" mkdir "%cache%" 2>nul
"%java%" -XX:TieredStopAtLevel=1 -cp "%libraries%" dev.keyway.cli.ClassArchive "%archive%" "%home%" %runner%
if not exist "%archive%" goto start

:share
for %%F in ("%archive%") do if not "%%~zF"=="0" set sharing="-XX:SharedArchiveFile=%%~F"

:start
"%java%" "@%home%\jvm.options" %sharing% %KEYWAY_JAVA_OPTS% -cp "%libraries%;%drivers%\*" dev.keyway.cli.Keyway %*
exit /b %errorlevel%
