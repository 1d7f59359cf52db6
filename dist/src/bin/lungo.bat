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
rem Weights and caches live outside the heap, so it starts small, and no collector thread competes with the kernels.
set "memory=-XX:+UseSerialGC -Xms64m"
for %%v in (LUNGO_JAVA_OPTS JDK_JAVA_OPTIONS JAVA_TOOL_OPTIONS _JAVA_OPTIONS) do if defined %%v set "memory="

rem Lungo writes UTF-8, which a console garbles under any other code page. Without nul, chcp would consume the input.
rem Its message is localised, so the page is taken as the last word, less any full stop.
set "page="
for /f "delims=" %%l in ('chcp ^<nul 2^>nul') do for %%w in (%%l) do set "page=%%~nw"
if defined page chcp 65001 <nul >nul

"%root%\runtime\bin\java.exe" --module-path "%lib%" --add-modules "%modules%" "--enable-native-access=%native%" ^
    -Dstdin.encoding=UTF-8 -Dstdout.encoding=UTF-8 -Dstderr.encoding=UTF-8 ^
    -Xlog:all=off:stdout -Xlog:all=warning:stderr -Djdk.http.auth.tunneling.disabledSchemes= ^
    %memory% %LUNGO_JAVA_OPTS% --module dev.lungo.app/dev.lungo.app.Main %*
set "status=%errorlevel%"
if defined page chcp %page% <nul >nul
exit /b %status%
