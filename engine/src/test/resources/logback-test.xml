<configuration>
  <!-- Tests provoke many problems on purpose, so only faults of our own are shown. -->
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <filter class="ch.qos.logback.classic.filter.ThresholdFilter">
      <level>ERROR</level>
    </filter>
    <encoder>
      <pattern>%level %logger{0} %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="dev.millrace">
    <appender-ref ref="console"/>
  </logger>
  <root level="INFO"/>
</configuration>
