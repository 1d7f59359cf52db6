@echo off
rem Runs Lungo on the Java runtime beside it.
setlocal DisableDelayedExpansion
set "root=%~dp0.."
set "lib=%root%\lib"
set "native=dev.lungo.runtime,dev.lungo.cpu,dev.lungo.cuda,org.jline.terminal.ffm"
rem Generated kernels need Linux, so the Vector API does the work.
set "modules=%native%,jdk.incubator.vector"

set "command=%~1"
if "%~1"=="-v" set "command=%~2"
if "%~1"=="--verbose" set "command=%~2"
if not "%command%"=="serve" goto launch
set "lib=%lib%;%root%\server-lib"
set "native=%native%,io.netty.common"
set "modules=%modules%,io.vertx.web,com.fasterxml.jackson.core,micrometer.core,jdk.unsupported"

:launch
"%root%\runtime\bin\java.exe" --module-path "%lib%" --add-modules "%modules%" "--enable-native-access=%native%" ^
    -Xlog:all=off:stdout -Xlog:all=warning:stderr -Djdk.http.auth.tunneling.disabledSchemes= ^
    %LUNGO_JAVA_OPTS% --module dev.lungo.app/dev.lungo.app.Main %*
exit /b %errorlevel%
