<configuration><!-- The hadoop fs command needs this file. --></configuration>
