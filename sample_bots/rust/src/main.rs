//! A bot in Rust. This file speaks the protocol; `strategy.rs` plays the cards.

mod strategy;

#[allow(clippy::all)]
mod proto {
    tonic::include_proto!("crazy8_sdk.v1");
}

use std::error::Error;

use proto::bot_service_server::{BotService, BotServiceServer};
use proto::{Answers, Greeting, PlayRequest, PlayResponse, Setup, play_request, play_response};
use tokio_stream::StreamExt;
use tokio_stream::wrappers::UnixListenerStream;
use tonic::codegen::BoxStream;
use tonic::{Request, Response, Status, Streaming};

/// This bot answers that many in well under 50 ms, so it never needs to answer in parts.
const MAX_BATCH: u32 = 4096;

struct Bot;

#[tonic::async_trait]
impl BotService for Bot {
    type PlayStream = BoxStream<PlayResponse>;

    async fn play(
        &self,
        call: Request<Streaming<PlayRequest>>,
    ) -> Result<Response<Self::PlayStream>, Status> {
        let mut setup = Setup::default();
        let replies = call.into_inner().filter_map(move |request| {
            request
                .map(|request| reply(&mut setup, request))
                .transpose()
        });
        Ok(Response::new(Box::pin(replies)))
    }
}

fn reply(setup: &mut Setup, request: PlayRequest) -> Option<PlayResponse> {
    // A request of a kind that is newer than this bot has no `kind`, and gets no reply.
    let kind = match request.kind? {
        play_request::Kind::Setup(new) => {
            *setup = new;
            play_response::Kind::Greeting(Greeting {
                max_batch: MAX_BATCH,
                ..Default::default()
            })
        }
        play_request::Kind::Batch(batch) if batch.turns.is_empty() => return None,
        play_request::Kind::Batch(batch) => {
            let choices = batch.turns.iter().map(|turn| strategy::choose(setup, turn));
            play_response::Kind::Answers(Answers {
                choices: choices.map(|position| position as i32).collect(),
                ..Answers::default()
            })
        }
    };
    Some(PlayResponse { kind: Some(kind) })
}

fn main() -> Result<(), Box<dyn Error>> {
    let address = std::env::var("CRAZY8_BOT_ADDRESS").unwrap_or_default();
    let path = address
        .strip_prefix("unix:")
        .ok_or("CRAZY8_BOT_ADDRESS is not set. The arena starts bots itself; try: arena check")?;
    // One thread: a bot gets one core, and threads count towards its limit on processes.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(async {
        let connections = UnixListenerStream::new(tokio::net::UnixListener::bind(path)?);
        let service = BotServiceServer::new(Bot).max_decoding_message_size(usize::MAX);
        tonic::transport::Server::builder()
            .serve_with_incoming(service, connections)
            .await?;
        Ok(())
    })
}
