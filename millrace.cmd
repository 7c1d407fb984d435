@echo off
rem Runs Millrace from a checkout on Windows. JAVA_HOME must name a JDK 25. Delete app\target to build afresh.
setlocal
set "root=%~dp0"
set "target=%root%app\target"
findstr /b /r "JAVA_VERSION=.25" "%JAVA_HOME%\release" >nul 2>&1
if errorlevel 1 (
    echo millrace: JDK 25 was not found. Install one, such as Eclipse Temurin 25, and set JAVA_HOME to it. 1>&2
    exit /b 1
)
if not exist "%target%\millrace-app.jar" (
    call mvn -B -q -f "%root%pom.xml" -Dquick -Dmaven.test.skip -pl app -am package 1>&2
    if errorlevel 1 exit /b 1
)
"%JAVA_HOME%\bin\java" "@%root%installer\jvm.options" %MILLRACE_OPTS% -p "%target%\fx" -cp "%target%\millrace-app.jar;%target%\lib\*" dev.millrace.app.Main %*
