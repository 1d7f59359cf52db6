package dev.lungo.examples.boot;

import org.springframework.ai.chat.client.ChatClient;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.CommandLineRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** Prints a model's answer and exits: {@code java -jar target/ask.jar --question="Why is the sky blue?"}. */
@SpringBootApplication
public class Ask {
    public static void main(String[] args) {
        SpringApplication.run(Ask.class, args);
    }

    @Bean
    CommandLineRunner answer(ChatClient.Builder chat, @Value("${question}") String question) {
        return _ -> System.out.println(chat.build().prompt(question).call().content());
    }
}
